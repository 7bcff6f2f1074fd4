//! One handler per request. Each converts its parameters, calls `irlens_ide` and converts the
//! result.

pub(super) mod actions;
pub(super) mod annotations;
pub(super) mod custom;
pub(super) mod editing;
pub(super) mod navigation;
pub(super) mod tokens;

use lsp_types::{Hover, HoverContents, Position};
use tower_lsp::jsonrpc::{Error, ErrorCode, Result};

use super::{from_proto, session::Snapshot, to_proto};

/// Creates the `RequestFailed` error for a valid request. Editors show `reason`.
pub(super) fn create_request_error(reason: impl ToString) -> Error {
    const REQUEST_FAILED: i64 = -32803;
    Error {
        code: ErrorCode::ServerError(REQUEST_FAILED),
        message: reason.to_string().into(),
        data: None,
    }
}

pub(super) fn handle_hover(snapshot: &Snapshot, position: Position) -> Result<Option<Hover>> {
    let hover = irlens_ide::compute_hover(
        &snapshot.document,
        from_proto::convert_position(snapshot, position),
    );
    Ok(hover.map(|hover| Hover {
        contents: HoverContents::Markup(to_proto::convert_markup(
            snapshot.session.hover_formats(),
            hover.markdown,
        )),
        range: Some(to_proto::convert_range(snapshot, hover.range)),
    }))
}
