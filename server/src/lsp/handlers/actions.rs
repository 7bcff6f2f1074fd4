//! Code actions.

use irlens_ide::{Action, ActionEffect, ActionKind};
use lsp_types::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tower_lsp::jsonrpc::{Error, Result};

use super::create_request_error;
use crate::lsp::{from_proto, session::Snapshot, to_proto};

/// The command that shows a diff. Its argument is an [`ActionKey`], and it returns the diff too.
pub(crate) const SHOW_DIFF: &str = "irlens.showDiff";

/// The command that applies an action's edit, for clients without code action literals. Its argument
/// is an [`ActionKey`].
pub(crate) const APPLY_ACTION: &str = "irlens.applyAction";

/// Identifies a listed action in a later request.
#[derive(Serialize, Deserialize)]
pub(crate) struct ActionKey {
    pub uri: Url,
    version: i32,
    range: Range,
    title: String,
}

pub(crate) fn parse_action_key(action: &CodeAction) -> Option<ActionKey> {
    serde_json::from_value(action.data.clone()?).ok()
}

pub(crate) fn handle_code_actions(
    snapshot: &Snapshot,
    parameters: CodeActionParams,
) -> Result<Option<CodeActionResponse>> {
    let is_requested = |action: &Action| {
        let only = parameters.context.only.as_ref();
        only.is_none_or(|only| {
            only.iter()
                .any(|prefix| convert_action_kind(action).as_str().starts_with(prefix.as_str()))
        })
    };
    let actions = irlens_ide::collect_actions(
        &snapshot.document,
        from_proto::convert_range(snapshot, parameters.range),
    );
    let converted = actions.iter().filter(|action| is_requested(action)).filter_map(|action| {
        if snapshot.session.supports_action_literals() {
            convert_to_literal(snapshot, action, &parameters).map(CodeActionOrCommand::from)
        } else {
            convert_to_command(snapshot, action, parameters.range).map(CodeActionOrCommand::from)
        }
    });
    Ok(Some(converted.collect()))
}

pub(crate) fn resolve_action(
    snapshot: &Snapshot,
    (action, key): (CodeAction, ActionKey),
) -> Result<Option<CodeAction>> {
    Ok(Some(CodeAction { edit: compute_edit(snapshot, key)?, ..action }))
}

pub(crate) fn compute_edit(snapshot: &Snapshot, key: ActionKey) -> Result<Option<WorkspaceEdit>> {
    convert_edits(snapshot, &find_action(snapshot, &key)?).map(Some)
}

fn convert_edits(snapshot: &Snapshot, action: &Action) -> Result<WorkspaceEdit> {
    to_proto::convert_workspace_edit(
        snapshot,
        action.resolve_edits(&snapshot.document).map_err(create_request_error)?,
    )
}

/// The diff of an action that runs [`SHOW_DIFF`].
pub(crate) fn compute_diff(snapshot: &Snapshot, key: ActionKey) -> Result<Option<String>> {
    let ActionEffect::ShowDiff(diff) = find_action(snapshot, &key)?.change else { return Ok(None) };
    diff(&snapshot.document).map(Some).map_err(create_request_error)
}

fn find_action(snapshot: &Snapshot, key: &ActionKey) -> Result<Action> {
    if key.version != snapshot.version {
        return Err(Error::content_modified());
    }
    let actions = irlens_ide::collect_actions(
        &snapshot.document,
        from_proto::convert_range(snapshot, key.range),
    );
    actions.into_iter().find(|action| action.title == key.title).ok_or_else(Error::content_modified)
}

fn convert_action_kind(action: &Action) -> CodeActionKind {
    match action.kind {
        ActionKind::QuickFix => CodeActionKind::QUICKFIX,
        ActionKind::Rewrite => CodeActionKind::REFACTOR_REWRITE,
    }
}

fn serialize_action_key(snapshot: &Snapshot, action: &Action, range: Range) -> Option<Value> {
    let (uri, title) = (snapshot.uri.clone(), action.title.clone());
    serde_json::to_value(ActionKey { uri, version: snapshot.version, range, title }).ok()
}

/// `None` for an action that does not apply, or whose edit the client cannot receive.
fn convert_to_command(snapshot: &Snapshot, action: &Action, range: Range) -> Option<Command> {
    let name = match action.change {
        ActionEffect::ShowDiff(_) => SHOW_DIFF,
        ActionEffect::Disabled(_) => return None,
        _ if snapshot.session.supports_apply_edit() => APPLY_ACTION,
        _ => return None,
    };
    let arguments = vec![serialize_action_key(snapshot, action, range)?];
    Some(Command::new(action.title.clone(), name.into(), Some(arguments)))
}

/// `None` for an action that does not apply, if the client cannot show it as disabled.
fn convert_to_literal(
    snapshot: &Snapshot,
    action: &Action,
    parameters: &CodeActionParams,
) -> Option<CodeAction> {
    let client = snapshot.session.code_action_capabilities();
    let resolve_support = client.and_then(|client| client.resolve_support.as_ref());
    let resolves_edits = resolve_support
        .is_some_and(|support| support.properties.iter().any(|property| property == "edit"));
    let fixed_diagnostics = parameters.context.diagnostics.iter().filter(|diagnostic| {
        action.fixed_diagnostic.is_some_and(|(code, range)| {
            diagnostic.code == Some(NumberOrString::String(code.name.to_owned()))
                && diagnostic.range == to_proto::convert_range(snapshot, range)
        })
    });
    let mut converted = CodeAction {
        title: action.title.clone(),
        kind: Some(convert_action_kind(action)),
        is_preferred: (action.preferred && client?.is_preferred_support == Some(true))
            .then_some(true),
        diagnostics: Some(Vec::from_iter(fixed_diagnostics.cloned()))
            .filter(|fixed_diagnostics| !fixed_diagnostics.is_empty()),
        ..Default::default()
    };
    match action.change {
        ActionEffect::LazyEdits(_) if resolves_edits => {
            converted.data = serialize_action_key(snapshot, action, parameters.range);
        }
        ActionEffect::ShowDiff(_) => {
            converted.command = convert_to_command(snapshot, action, parameters.range);
        }
        _ => match convert_edits(snapshot, action) {
            Ok(edit) => converted.edit = Some(edit),
            Err(error) if client?.disabled_support? => {
                converted.disabled = Some(CodeActionDisabled { reason: error.message.into() });
            }
            Err(_) => return None,
        },
    }
    Some(converted)
}
