//! Restores the client's spelling of document URIs.
//!
//! `Url` normalizes what it parses (`file:/a b.ll` becomes `file:///a%20b.ll`), but clients compare
//! URIs as strings.

use std::collections::HashMap;

use lsp_types::Url;
use memchr::memmem;

/// The JSON that precedes a URI. An unescaped quote cannot occur in a string, so no text matches.
const URI_PREFIXES: [&str; 2] = [r#""uri":"#, r#""changes":{"#];

/// Maps a normalized URI to the client's spelling, where they differ.
#[derive(Default)]
pub(super) struct UriSpellings(HashMap<String, String>);

impl UriSpellings {
    pub(super) fn record(&mut self, spelling: &str) {
        let Ok(uri) = Url::parse(spelling) else { return };
        if uri.as_str() == spelling {
            self.0.remove(spelling);
        } else {
            self.0.insert(uri.into(), spelling.to_owned());
        }
    }

    /// Replaces the normalized URIs in a serialized message.
    pub(super) fn restore(&self, json: Vec<u8>) -> Vec<u8> {
        if self.0.is_empty() {
            return json;
        }
        URI_PREFIXES.into_iter().fold(json, |json, prefix| self.restore_after(prefix, &json))
    }

    fn restore_after(&self, prefix: &str, json: &[u8]) -> Vec<u8> {
        let (mut result, mut copied_end) = (Vec::with_capacity(json.len()), 0);
        for start in memmem::find_iter(json, prefix).map(|index| index + prefix.len()) {
            let mut values = serde_json::Deserializer::from_slice(&json[start..]).into_iter();
            let uri: Option<String> = values.next().and_then(Result::ok);
            if let Some(spelling) = uri.and_then(|uri| self.0.get(&uri)) {
                result.extend(&json[copied_end..start]);
                result.extend(serde_json::json!(spelling).to_string().bytes());
                copied_end = start + values.byte_offset();
            }
        }
        result.extend(&json[copied_end..]);
        result
    }
}
