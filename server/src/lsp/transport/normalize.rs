//! Rewrites parameters that clients send but that lsp-types or tower-lsp would reject.

use lsp_types::InitializeParams;
use serde_json::{Value, json};
use serde_path_to_error::Segment;

/// A null result means that the message has no parameters.
pub(super) fn normalize_params(method: &str, mut params: Value) -> Value {
    match method {
        "initialize" => remove_unknown_values(&mut params),
        "initialized" => params = json!({}),
        "shutdown" => params = Value::Null,
        _ => clamp_positions(&mut params),
    }
    params
}

/// Removes each value that lsp-types cannot deserialize, such as an enum value from a later version
/// of the protocol. The specification requires servers to ignore those.
fn remove_unknown_values(params: &mut Value) {
    while let Err(error) = serde_path_to_error::deserialize::<_, InitializeParams>(&*params) {
        let path = Vec::from_iter(error.path());
        if remove_value(params, &path).is_none() {
            return;
        }
        tracing::info!("ignoring a value in `initialize`: {error}");
    }
}

fn remove_value(parent: &mut Value, path: &[&Segment]) -> Option<Value> {
    match (parent, path) {
        (Value::Object(map), [Segment::Map { key }, rest @ ..]) => {
            remove_value(map.get_mut(key)?, rest).or_else(|| map.remove(key))
        }
        (Value::Array(items), [Segment::Seq { index }, rest @ ..]) => {
            remove_value(items.get_mut(*index)?, rest).or_else(|| Some(items.remove(*index)))
        }
        _ => None,
    }
}

/// Clamps each `line` and `character` to `u32`. Clients use larger numbers for the end of a line.
fn clamp_positions(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(clamp_positions),
        Value::Object(map) => {
            for (key, value) in map {
                match (key.as_str(), value.as_f64()) {
                    ("line" | "character", Some(number)) => *value = (number as u32).into(),
                    _ => clamp_positions(value),
                }
            }
        }
        _ => {}
    }
}
