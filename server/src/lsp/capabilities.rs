//! The capabilities that the server declares and registers.

use irlens_db::Encoding;
use lsp_types::*;

use super::{
    handlers::actions::{APPLY_ACTION, SHOW_DIFF},
    session::Session,
};
use crate::config::CONFIG_FILE_NAME;

pub(super) fn build_server_capabilities(session: &Session) -> ServerCapabilities {
    let encoding = match session.encoding() {
        Encoding::Utf8 => PositionEncodingKind::UTF8,
        _ => PositionEncodingKind::UTF16,
    };
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::INCREMENTAL),
        ..Default::default()
    };
    // The specification allows these two option types only if the client supports them.
    let code_actions = match session.supports_action_literals() {
        true => CodeActionProviderCapability::Options(CodeActionOptions {
            code_action_kinds: Some(vec![
                CodeActionKind::QUICKFIX,
                CodeActionKind::REFACTOR_REWRITE,
            ]),
            resolve_provider: Some(true),
            ..Default::default()
        }),
        false => true.into(),
    };
    let rename = match session
        .get_capability(|capabilities| capabilities.rename.as_ref()?.prepare_support)
    {
        Some(true) => OneOf::Right(RenameOptions {
            prepare_provider: Some(true),
            work_done_progress_options: Default::default(),
        }),
        _ => OneOf::Left(true),
    };
    let to_trigger_characters =
        |characters: &str| Some(characters.chars().map(String::from).collect());
    let tokens = SemanticTokensOptions {
        legend: super::handlers::tokens::build_legend(),
        range: Some(true),
        full: Some(SemanticTokensFullOptions::Delta { delta: Some(true) }),
        ..Default::default()
    };
    let workspace_folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    ServerCapabilities {
        position_encoding: Some(encoding),
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        execute_command_provider: Some(ExecuteCommandOptions {
            commands: vec![SHOW_DIFF.into(), APPLY_ACTION.into()],
            ..Default::default()
        }),
        code_action_provider: Some(code_actions),
        definition_provider: Some(OneOf::Left(true)),
        references_provider: Some(OneOf::Left(true)),
        document_highlight_provider: Some(OneOf::Left(true)),
        rename_provider: Some(rename),
        document_symbol_provider: Some(OneOf::Left(true)),
        workspace_symbol_provider: Some(OneOf::Left(true)),
        folding_range_provider: Some(true.into()),
        selection_range_provider: Some(true.into()),
        call_hierarchy_provider: Some(true.into()),
        semantic_tokens_provider: Some(tokens.into()),
        inlay_hint_provider: Some(OneOf::Left(true)),
        document_link_provider: Some(DocumentLinkOptions {
            resolve_provider: None,
            work_done_progress_options: Default::default(),
        }),
        completion_provider: Some(CompletionOptions {
            trigger_characters: to_trigger_characters("%@!#$^."),
            ..Default::default()
        }),
        signature_help_provider: Some(SignatureHelpOptions {
            trigger_characters: to_trigger_characters("(,"),
            ..Default::default()
        }),
        document_formatting_provider: Some(OneOf::Left(true)),
        document_range_formatting_provider: Some(OneOf::Left(true)),
        workspace: Some(WorkspaceServerCapabilities {
            workspace_folders: Some(workspace_folders),
            file_operations: None,
        }),
        ..Default::default()
    }
}

/// Asks the client to report changes to IR files and configuration files, if it can.
pub(super) fn build_watcher_registration(session: &Session) -> Option<Registration> {
    let watch_capability = session.client.workspace.as_ref()?.did_change_watched_files?;
    let patterns = ["**/*.{ll,llir,fir,hlfir,mlir}".to_owned(), format!("**/{CONFIG_FILE_NAME}")];
    let watchers = Vec::from(patterns.map(|pattern| FileSystemWatcher {
        glob_pattern: GlobPattern::String(pattern),
        kind: None,
    }));
    let options = serde_json::to_value(DidChangeWatchedFilesRegistrationOptions { watchers });
    watch_capability.dynamic_registration?.then(|| Registration {
        id: "irlens/files".into(),
        method: "workspace/didChangeWatchedFiles".into(),
        register_options: options.ok(),
    })
}
