//! A language client that drives the real binary over its standard streams.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, BufWriter, Read, Write},
    process::{Child, ChildStdin, Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver},
    },
    time::Duration,
};

use serde_json::{Value, json};

/// The maximum time to wait for one message.
const TIMEOUT: Duration = Duration::from_secs(120);

pub struct Client {
    pub child: Child,
    /// Dropping it simulates a client that disconnects.
    pub stdin: Option<ChildStdin>,
    messages: Receiver<Value>,
    /// Messages that arrived while another was awaited.
    unread_messages: VecDeque<Value>,
    next_id: u64,
    version: i64,
    /// The server's answer to `initialize`.
    pub capabilities: Value,
    discards_large_results: Arc<AtomicBool>,
}

impl Client {
    /// A client like VS Code: UTF-16 positions, and code actions that are resolved later.
    pub fn start_server() -> Client {
        let all_kinds = json!({"valueSet": Vec::from_iter(1..=26)});
        let code_action = json!({
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor"]}},
            "isPreferredSupport": true,
            "disabledSupport": true,
            "dataSupport": true,
            "resolveSupport": {"properties": ["edit"]},
        });
        Client::start_with(json!({"capabilities": {"textDocument": {
            "codeAction": code_action,
            "completion": {"completionItem": {"snippetSupport": true}, "completionItemKind": all_kinds},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": all_kinds},
            "publishDiagnostics": {"relatedInformation": true},
            "rename": {"prepareSupport": true},
        }}}))
    }

    /// `parameters` are those of `initialize`.
    pub fn start_with(parameters: Value) -> Client {
        let mut command = Command::new(crate::command::get_binary_path());
        Client::start_command(command.args(["server", "--stdio"]), parameters)
    }

    /// Like `start_with`, for a server that `command` runs.
    pub fn start_command(command: &mut Command, parameters: Value) -> Client {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut stdout = BufReader::new(child.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        let discards_large_results = Arc::<AtomicBool>::default();
        let discard_flag = discards_large_results.clone();
        std::thread::spawn(move || {
            while read_message(&mut stdout, &discard_flag)
                .is_some_and(|message| sender.send(message).is_ok())
            {}
        });
        let (stdin, unread_messages) = (child.stdin.take(), VecDeque::new());
        let mut client = Client {
            child,
            stdin,
            messages,
            unread_messages,
            next_id: 0,
            version: 0,
            capabilities: Value::Null,
            discards_large_results,
        };
        client.capabilities = client.request("initialize", parameters)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    /// Replaces each later result over 100 kB by null. Deserializing it would take this client
    /// several times as long as the server took to serialize it.
    pub fn discard_large_results(&self) {
        self.discards_large_results.store(true, Ordering::Relaxed);
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_text(&message.to_string());
    }

    pub fn send_text(&mut self, body: &str) {
        self.send_bytes(body.as_bytes());
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        let mut stdin = BufWriter::new(self.stdin.as_ref().unwrap());
        [header.as_bytes(), body].iter().for_each(|bytes| stdin.write_all(bytes).unwrap());
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        let mut message = json!({"method": method});
        message["params"] = parameters;
        self.send(message);
    }

    /// Sends a request without waiting, and returns its id.
    pub fn send_request(&mut self, method: &str, parameters: Value) -> u64 {
        self.next_id += 1;
        self.send(json!({"id": self.next_id, "method": method, "params": parameters}));
        self.next_id
    }

    /// The whole response, with its `result` or `error`.
    pub fn wait_for_response(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.send_request(method, parameters);
        let mut response = self.wait_for_response(id);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].take()
    }

    /// A request whose parameters are a document and a position.
    #[track_caller]
    pub fn request_at(&mut self, method: &str, uri: &str, position: Value) -> Value {
        self.request(method, json!({"textDocument": {"uri": uri}, "position": position}))
    }

    /// Returns the next message that satisfies `predicate`. The server's own requests are answered
    /// with null.
    pub fn wait_for(&mut self, predicate: impl Fn(&Value) -> bool) -> Value {
        if let Some(index) = self.unread_messages.iter().position(&predicate) {
            return self.unread_messages.remove(index).unwrap();
        }
        loop {
            let message = self
                .messages
                .recv_timeout(TIMEOUT)
                .expect("the server sent no message before `TIMEOUT`");
            if message.get("id").is_some() && message.get("method").is_some() {
                self.send(json!({"id": message["id"], "result": null}));
            }
            if predicate(&message) {
                return message;
            }
            self.unread_messages.push_back(message);
        }
    }

    /// Returns the text of the next `window/showMessage` notification.
    pub fn wait_for_shown_message(&mut self) -> String {
        let message = self.wait_for(|message| message["method"] == "window/showMessage");
        message["params"]["message"].as_str().unwrap().to_owned()
    }

    /// Opens a document, and returns its diagnostics.
    pub fn open_document(&mut self, uri: &str, text: &str) -> Vec<Value> {
        let message = self.build_open_message(uri, text);
        self.send_text(&message);
        self.wait_for_diagnostics(uri)
    }

    pub fn build_open_message(&mut self, uri: &str, text: &str) -> String {
        self.version += 1;
        let language = if uri.ends_with(".fir") { "fir" } else { "llvm" };
        let document =
            json!({"uri": uri, "languageId": language, "version": self.version, "text": text});
        json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}}).to_string()
    }

    /// Sends an edit without waiting.
    pub fn send_change(&mut self, uri: &str, range: Value, text: &str) {
        self.version += 1;
        let document = json!({"uri": uri, "version": self.version});
        let changes = json!([{"range": range, "text": text}]);
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    /// The diagnostics that follow the last `open` or `change`.
    pub fn wait_for_diagnostics(&mut self, uri: &str) -> Vec<Value> {
        let version = self.version;
        let is_diagnostics_for_uri = |message: &Value| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri
        };
        let mut message = self.wait_for(|message| {
            is_diagnostics_for_uri(message) && message["params"]["version"] == version
        });
        self.unread_messages.retain(|message| !is_diagnostics_for_uri(message));
        serde_json::from_value(message["params"]["diagnostics"].take()).unwrap()
    }

    /// The first code action at `position` whose title contains `title_part`.
    #[track_caller]
    pub fn find_code_action(&mut self, uri: &str, position: Value, title_part: &str) -> Value {
        let actions = self.request_code_actions(uri, position);
        let action =
            actions.iter().find(|action| action["title"].as_str().unwrap().contains(title_part));
        action
            .unwrap_or_else(|| panic!("no action title contains {title_part:?}: {actions:#?}"))
            .clone()
    }

    pub fn request_code_actions(&mut self, uri: &str, position: Value) -> Vec<Value> {
        let range = json!({"start": position, "end": position});
        let parameters =
            json!({"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": []}});
        serde_json::from_value::<Option<_>>(self.request("textDocument/codeAction", parameters))
            .unwrap()
            .unwrap_or_default()
    }

    /// `text` after a code action, which is resolved if it needs that.
    pub fn apply_action(&mut self, uri: &str, text: &str, action: &Value) -> String {
        let action = match action.get("edit") {
            Some(_) => action.clone(),
            None => self.request("codeAction/resolve", action.clone()),
        };
        apply_edits(text, &action["edit"]["changes"][uri])
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn read_message(
    stream: &mut BufReader<impl Read>,
    discards_large_results: &AtomicBool,
) -> Option<Value> {
    let headers = stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length =
        headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok()).last()?;
    let mut body = vec![0; length];
    stream.read_exact(&mut body).ok()?;
    if length > 100_000
        && discards_large_results.load(Ordering::Relaxed)
        && let Some(rest) = body.strip_prefix(br#"{"jsonrpc":"2.0","id":"#)
    {
        let id = rest.split(|&byte| byte == b',').next()?;
        return Some(json!({"id": serde_json::from_slice::<Value>(id).ok()?, "result": null}));
    }
    serde_json::from_slice(&body).ok()
}

/// The UTF-16 position of a byte offset.
pub fn offset_to_position(text: &str, offset: usize) -> Value {
    let before = &text[..offset];
    let line = before.rsplit('\n').next().unwrap();
    json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
}

/// The position at which `needle` first starts.
#[track_caller]
pub fn find_position(text: &str, needle: &str) -> Value {
    offset_to_position(text, text.find(needle).expect(needle))
}

pub fn to_lsp_range(text: &str, bytes: std::ops::Range<usize>) -> Value {
    json!({"start": offset_to_position(text, bytes.start), "end": offset_to_position(text, bytes.end)})
}

/// The byte offset of a UTF-16 position.
pub fn position_to_offset(text: &str, position: &Value) -> usize {
    let [line, character] =
        ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let mut utf16_length = 0;
    let before = text[start..].chars().take_while(|c| {
        utf16_length += c.len_utf16();
        utf16_length <= character
    });
    start + before.map(char::len_utf8).sum::<usize>()
}

/// `text` after a list of `TextEdit`s.
pub fn apply_edits(text: &str, edits: &Value) -> String {
    let span = |edit: &Value| {
        position_to_offset(text, &edit["range"]["start"])
            ..position_to_offset(text, &edit["range"]["end"])
    };
    let mut edits: Vec<_> =
        edits.as_array().expect("a list of edits").iter().map(|edit| (span(edit), edit)).collect();
    edits.sort_by_key(|(span, _)| (span.start, span.end));
    let mut result = text.to_owned();
    for (span, edit) in edits.into_iter().rev() {
        result.replace_range(span, edit["newText"].as_str().unwrap());
    }
    result
}
