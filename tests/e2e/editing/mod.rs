//! Editor features for LLVM IR, through the real protocol. In a fixture, `‸` marks the cursor.

mod broken;
mod completion;
mod format;
mod navigate;
mod read;
mod rename;
mod workspace;

use serde_json::{Value, json};
use support::lsp::{self, Client};

const URI: &str = "file:///project/test.ll";

/// One server, with one open document.
struct Editor {
    client: Client,
    text: String,
    cursor: Value,
}

impl Editor {
    fn new(fixture: &str) -> Editor {
        let mut editor =
            Editor { client: Client::start_server(), text: String::new(), cursor: Value::Null };
        editor.open(fixture);
        editor
    }

    fn open(&mut self, fixture: &str) -> &mut Editor {
        self.text = fixture.replace('‸', "");
        self.cursor = lsp::offset_to_position(&self.text, fixture.find('‸').unwrap_or(0));
        self.client.open_document(URI, &self.text);
        self
    }

    /// Moves the cursor to the `‸` in `needle`, or else to its start.
    #[track_caller]
    fn move_cursor(&mut self, needle: &str) -> &mut Editor {
        let start = self.text.find(&needle.replace('‸', "")).expect(needle);
        self.cursor = lsp::offset_to_position(&self.text, start + needle.find('‸').unwrap_or(0));
        self
    }

    /// The whole response to a `textDocument/` request at the cursor, with these further parameters.
    fn get_response(&mut self, method: &str, mut parameters: Value) -> Value {
        parameters["textDocument"] = json!({"uri": URI});
        parameters["position"] = self.cursor.clone();
        let id = self.client.send_request(&format!("textDocument/{method}"), parameters);
        self.client.wait_for_response(id)
    }

    #[track_caller]
    fn request_with(&mut self, method: &str, parameters: Value) -> Value {
        let mut response = self.get_response(method, parameters);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    #[track_caller]
    fn request(&mut self, method: &str) -> Value {
        self.request_with(method, json!({}))
    }

    fn get_full_range(&self) -> Value {
        lsp::to_lsp_range(&self.text, 0..self.text.len())
    }

    fn slice(&self, range: &Value) -> &str {
        &self.text[lsp::position_to_offset(&self.text, &range["start"])
            ..lsp::position_to_offset(&self.text, &range["end"])]
    }

    /// `LINE:TEXT` for the range of each item. Lines count from 1.
    fn format_ranges(&self, items: &Value) -> Vec<String> {
        let format_range = |item: &Value| {
            format!("{}:{}", get_start_line(&item["range"]), self.slice(&item["range"]))
        };
        as_array(items).iter().map(format_range).collect()
    }
}

fn as_array(items: &Value) -> &[Value] {
    items.as_array().map_or(&[], Vec::as_slice)
}

fn get_start_line(range: &Value) -> u64 {
    range["start"]["line"].as_u64().unwrap() + 1
}

/// One string field of each item.
fn collect_field<'a>(items: &'a Value, field: &str) -> Vec<&'a str> {
    as_array(items).iter().map(|item| item[field].as_str().unwrap()).collect()
}
