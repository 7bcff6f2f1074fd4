//! Decodes a message body, including text that is not valid Unicode.
//!
//! Editors send their buffers as they are: Neovim may send bytes that are not UTF-8, and VS Code an
//! unpaired surrogate. Each is replaced by a character of the same length in UTF-8 and in UTF-16, so
//! positions keep their meaning.

use std::borrow::Cow;

use lsp_types::{
    DidChangeTextDocumentParams, Url,
    notification::{DidChangeTextDocument, Notification},
};
use serde::Deserialize;
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};

use super::normalize::normalize_params;

/// The characters that replace an invalid byte and an unpaired surrogate.
pub(crate) const SUBSTITUTE_CHARACTERS: [char; 2] = ['\u{1a}', '\u{ffff}'];

pub(super) enum Incoming {
    /// A request or a notification.
    Request(Request),
    Response(Response),
    Invalid {
        response: Option<Response>,
        /// The document that the message would have edited.
        changed_document: Option<Url>,
    },
}

pub(super) fn decode_message(body: &[u8]) -> Incoming {
    let text = replace_invalid_bytes(body);
    let value = serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&replace_unpaired_surrogates(&text)));
    let (id, error, cause) = match value.map(classify_message) {
        Ok(Ok(message)) => return message,
        Ok(Err((id, cause))) => (id, Error::invalid_request(), cause),
        Err(cause) => (Some(Id::Null), Error::parse_error(), cause.to_string()),
    };
    tracing::warn!("cannot decode a message of {} bytes: {cause}", body.len());
    let error = Error { message: format!("{}: {cause}", error.message).into(), ..error };
    Incoming::Invalid {
        response: id.map(|id| Response::from_error(id, error)),
        changed_document: find_changed_document(&text),
    }
}

/// The error holds the id to respond to, if a response is due, and the cause.
fn classify_message(mut message: Value) -> Result<Incoming, (Option<Id>, String)> {
    let has_outcome = message.get("result").or(message.get("error")).is_some();
    if has_outcome && message.get("method").is_none() {
        let response = serde_json::from_value(message);
        return response.map(Incoming::Response).map_err(|error| (None, error.to_string()));
    }

    let id = (message.get("id").map(Id::deserialize).transpose())
        .map_err(|_| (Some(Id::Null), "`id` must be an integer or a string".to_owned()))?;
    let Some(method) = message["method"].as_str().map(str::to_owned) else {
        return Err((
            id.or(Some(Id::Null)),
            "expected an object with a string `method`".to_owned(),
        ));
    };
    let params = message.get_mut("params").map(Value::take).unwrap_or_default();
    let params = normalize_params(&method, params);
    // tower-lsp would drop an invalid edit silently.
    if method == DidChangeTextDocument::METHOD {
        DidChangeTextDocumentParams::deserialize(&params)
            .map_err(|error| (id.clone(), error.to_string()))?;
    }

    let mut request = Request::build(method);
    if let Some(id) = id {
        request = request.id(id);
    }
    if !params.is_null() {
        request = request.params(params);
    }
    Ok(Incoming::Request(request.finish()))
}

/// Returns the URI in a `didChange` notification that may not be valid JSON.
fn find_changed_document(text: &str) -> Option<Url> {
    if !text.contains(r#"/didChange""#) {
        return None;
    }
    let value = text.split_once(r#""uri""#)?.1.trim_start().strip_prefix(':')?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}

fn replace_invalid_bytes(body: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(body) {
        return text.into();
    }
    let escape = format_escape(SUBSTITUTE_CHARACTERS[0]);
    let mut text = String::with_capacity(body.len());
    for chunk in body.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| escape.as_str()));
    }
    text.into()
}

fn replace_unpaired_surrogates(json: &str) -> String {
    const ESCAPE_LENGTH: usize = r"\uD800".len();
    let parse_escape = |index: usize| {
        let digits = json.get(index..index + ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let escape = format_escape(SUBSTITUTE_CHARACTERS[1]);
    let (mut result, mut copied_end, mut escape_end) = (String::new(), 0, 0);
    for index in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if index < escape_end {
            continue;
        }
        escape_end = match (parse_escape(index), parse_escape(index + ESCAPE_LENGTH)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => index + 2 * ESCAPE_LENGTH,
            (Some(0xD800..=0xDFFF), _) => {
                result.extend([&json[copied_end..index], &escape]);
                copied_end = index + ESCAPE_LENGTH;
                copied_end
            }
            _ => index + 2,
        };
    }
    result + &json[copied_end..]
}

fn format_escape(character: char) -> String {
    format!(r"\u{:04x}", u32::from(character))
}
