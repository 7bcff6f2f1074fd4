//! Dispatches each LSP message to its handler.

use std::sync::{Arc, OnceLock};

use irlens_db::PendingEditCount;
use lsp_types::{request::Request, *};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::oneshot;
use tower_lsp::{
    Client, LanguageServer,
    jsonrpc::{Error, Result},
};

use super::{
    Settings, capabilities,
    diff_viewer::DiffViewer,
    documents::{self, DocumentQueue, Message},
    handlers::{
        self, actions, annotations, create_request_error, custom, editing, navigation, tokens,
    },
    notifier::Notifier,
    scheduler::Handler,
    session::Session,
    workspace::{self, SymbolQuery, Workspace},
};

pub(super) struct Backend {
    client: Client,
    notifier: Notifier,
    queue: DocumentQueue,
    session: OnceLock<Arc<Session>>,
    /// The settings from the command line.
    flags: Settings,
    diff_viewer: DiffViewer,
    workspace: OnceLock<Workspace>,
}

impl Backend {
    pub(super) fn new(client: Client, notifier: Notifier, flags: Settings) -> Backend {
        Backend {
            queue: documents::spawn_worker(notifier.clone()),
            client,
            notifier,
            session: OnceLock::new(),
            flags,
            diff_viewer: DiffViewer::default(),
            workspace: OnceLock::new(),
        }
    }

    pub(super) fn mark_out_of_sync(&self, uri: Url) {
        self.queue.send(Message::MarkOutOfSync(uri));
    }

    /// `irlens/panic`, with which tests of debug builds observe how a panic is reported.
    #[cfg(debug_assertions)]
    pub(super) async fn trigger_panic(
        &self,
        parameters: custom::CustomRequestParams,
    ) -> Result<()> {
        self.queue
            .respond(parameters.text_document.uri, (), |_, ()| panic!("requested panic"))
            .await
    }

    /// `irlens/internerStatistics`, with which tests of debug builds observe that names are freed.
    #[cfg(debug_assertions)]
    pub(super) async fn get_interner_statistics(&self, _: Value) -> Result<Value> {
        let statistics = irlens_base::get_interner_statistics();
        Ok(serde_json::json!({
            "recyclableNameBytes": statistics.recyclable_name_bytes,
            "promotedNameBytes": statistics.promoted_name_bytes,
            "valueCount": statistics.value_count,
        }))
    }

    async fn respond_for_whole_document<
        P: Clone + Send + 'static,
        R: Default + Serialize + 'static,
    >(
        &self,
        method: &str,
        document: TextDocumentIdentifier,
        parameters: P,
        handler: Handler<P, R>,
    ) -> Result<R> {
        let client_retries =
            self.session.get().is_some_and(|session| session.retries_request(method));
        self.queue
            .respond_for_whole_document(document.uri, client_retries, parameters, handler)
            .await
    }

    pub(super) async fn get_status(
        &self,
        parameters: custom::CustomRequestParams,
    ) -> Result<Option<custom::Status>> {
        self.queue
            .respond(parameters.text_document.uri.clone(), parameters, custom::get_status)
            .await
    }

    pub(super) async fn list_passes(
        &self,
        parameters: custom::CustomRequestParams,
    ) -> Result<Vec<custom::Pass>> {
        self.queue
            .respond(parameters.text_document.uri.clone(), parameters, custom::list_passes)
            .await
    }

    pub(super) async fn run_transform(
        &self,
        parameters: custom::CustomRequestParams,
    ) -> Result<custom::TransformResponse> {
        self.queue
            .respond_preserialized(
                parameters.text_document.uri.clone(),
                parameters,
                custom::run_transform,
            )
            .await
    }

    pub(super) async fn build_visualization(
        &self,
        parameters: custom::CustomRequestParams,
    ) -> Result<custom::Visualization> {
        self.queue
            .respond(parameters.text_document.uri.clone(), parameters, custom::build_visualization)
            .await
    }

    fn scan_workspace(&self) {
        self.workspace.get().into_iter().for_each(Workspace::scan_all);
    }

    /// Runs `query` on each open document, and on the index for the other files.
    async fn find_symbols(&self, query: SymbolQuery) -> Vec<SymbolInformation> {
        let Some(index) = self.workspace.get() else { return Vec::new() };
        let (reply, uris) = oneshot::channel();
        self.queue.send(Message::ListOpen(reply));
        let mut open = Vec::new();
        for uri in uris.await.unwrap_or_default() {
            let entries =
                self.queue.respond(uri.clone(), query.clone(), workspace::search_document).await;
            open.push((uri, entries.unwrap_or_default()));
        }
        index.find_symbols(query, open).await
    }

    /// Applies `pushed_settings`, or requests the settings from the client if it is `None`.
    fn update_settings(&self, pushed_settings: Option<Value>) {
        let (client, queue, flags) = (self.client.clone(), self.queue.clone(), self.flags.clone());
        let workspace = self.session.get().and_then(|session| session.client.workspace.as_ref());
        let refreshes_hints = workspace
            .and_then(|capabilities| capabilities.inlay_hint.as_ref()?.refresh_support)
            == Some(true);
        let notifier = self.notifier.clone();
        let apply = move |value| match Settings::from_client(value, &flags) {
            Ok(settings) => {
                queue.send(Message::Configure(settings));
                if refreshes_hints {
                    tokio::spawn(async move { client.inlay_hint_refresh().await });
                }
            }
            Err(error) => {
                notifier.show(MessageType::ERROR, &format!("irlens ignores its settings: {error}"));
            }
        };
        if let Some(value) = pushed_settings {
            return apply(value);
        }
        if workspace.is_some_and(|workspace| workspace.configuration == Some(true)) {
            let client = self.client.clone();
            tokio::spawn(async move {
                let item = ConfigurationItem { scope_uri: None, section: Some("irlens".into()) };
                let values = client.configuration(vec![item]).await.unwrap_or_default();
                values.into_iter().find(|value| !value.is_null()).map(apply)
            });
        }
    }
}

#[tower_lsp::async_trait]
impl LanguageServer for Backend {
    async fn initialize(&self, parameters: InitializeParams) -> Result<InitializeResult> {
        let session = self.session.get_or_init(|| Arc::new(Session::new(parameters.capabilities)));
        self.queue.send(Message::Initialize(session.clone()));
        let directories =
            parameters.workspace_folders.into_iter().flatten().map(|directory| directory.uri);
        let workspace = self.workspace.get_or_init(|| {
            Workspace::new(self.client.clone(), self.notifier.clone(), session.clone())
        });
        workspace.update_directories(directories.chain(parameters.root_uri), &[]);
        self.update_settings(Some(parameters.initialization_options.unwrap_or_default()));
        let info =
            ServerInfo { name: "irlens".into(), version: Some(env!("CARGO_PKG_VERSION").into()) };
        Ok(InitializeResult {
            capabilities: capabilities::build_server_capabilities(session),
            server_info: Some(info),
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.update_settings(None);
        self.scan_workspace();
        if let Some(watcher) =
            self.session.get().and_then(|session| capabilities::build_watcher_registration(session))
        {
            let client = self.client.clone();
            tokio::spawn(async move { client.register_capability(vec![watcher]).await });
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.diff_viewer.clear();
        Ok(())
    }

    async fn did_change_configuration(&self, parameters: DidChangeConfigurationParams) {
        self.update_settings(Some(parameters.settings).filter(Settings::is_present_in));
    }

    async fn did_open(&self, parameters: DidOpenTextDocumentParams) {
        self.queue.send(Message::Open(parameters.text_document, PendingEditCount::default()));
    }

    async fn did_change(&self, parameters: DidChangeTextDocumentParams) {
        self.queue.send(Message::Change(parameters));
    }

    async fn did_close(&self, parameters: DidCloseTextDocumentParams) {
        let uri = parameters.text_document.uri;
        // Reindex the file, since the document may have been saved.
        if let Some(workspace) = self.workspace.get() {
            workspace.scan_file(&uri);
        }
        self.queue.send(Message::Close(uri));
    }

    async fn hover(&self, parameters: HoverParams) -> Result<Option<Hover>> {
        let target = parameters.text_document_position_params;
        self.queue.respond(target.text_document.uri, target.position, handlers::handle_hover).await
    }

    async fn did_change_watched_files(&self, _: DidChangeWatchedFilesParams) {
        self.queue.send(Message::ReloadConfig);
        self.scan_workspace();
    }

    async fn did_change_workspace_folders(&self, parameters: DidChangeWorkspaceFoldersParams) {
        let WorkspaceFoldersChangeEvent { added, removed } = parameters.event;
        if let Some(workspace) = self.workspace.get() {
            let removed = Vec::from_iter(removed.into_iter().map(|directory| directory.uri));
            workspace
                .update_directories(added.into_iter().map(|directory| directory.uri), &removed);
            workspace.scan_all();
        }
    }

    async fn symbol(
        &self,
        parameters: WorkspaceSymbolParams,
    ) -> Result<Option<Vec<SymbolInformation>>> {
        Ok(Some(self.find_symbols(SymbolQuery::Search(parameters.query)).await))
    }

    async fn goto_definition(
        &self,
        parameters: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        let target = parameters.text_document_position_params;
        let definitions = self
            .queue
            .respond(target.text_document.uri, target.position, navigation::handle_definition)
            .await?;
        let external_locations = match definitions.imported {
            Some(name) => self.find_symbols(SymbolQuery::Exported(name)).await,
            None => Vec::new(),
        };
        let external_locations =
            Vec::from_iter(external_locations.into_iter().map(|symbol| symbol.location));
        Ok([external_locations, definitions.local_locations]
            .into_iter()
            .find(|locations| !locations.is_empty())
            .map(Into::into))
    }

    async fn references(&self, parameters: ReferenceParams) -> Result<Option<Vec<Location>>> {
        let uri = parameters.text_document_position.text_document.uri.clone();
        self.queue.respond_preserialized(uri, parameters, navigation::handle_references).await
    }

    async fn document_highlight(
        &self,
        parameters: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        let target = parameters.text_document_position_params;
        self.queue
            .respond(target.text_document.uri, target.position, navigation::handle_highlights)
            .await
    }

    async fn prepare_rename(
        &self,
        parameters: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResponse>> {
        self.queue
            .respond(
                parameters.text_document.uri,
                parameters.position,
                navigation::handle_prepare_rename,
            )
            .await
    }

    async fn rename(&self, parameters: RenameParams) -> Result<Option<WorkspaceEdit>> {
        let uri = parameters.text_document_position.text_document.uri.clone();
        self.queue.respond_preserialized(uri, parameters, navigation::handle_rename).await
    }

    async fn document_symbol(
        &self,
        parameters: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        let method = request::DocumentSymbolRequest::METHOD;
        self.respond_for_whole_document(
            method,
            parameters.text_document,
            (),
            navigation::handle_document_symbols,
        )
        .await
    }

    async fn folding_range(
        &self,
        parameters: FoldingRangeParams,
    ) -> Result<Option<Vec<FoldingRange>>> {
        let method = request::FoldingRangeRequest::METHOD;
        self.respond_for_whole_document(
            method,
            parameters.text_document,
            (),
            navigation::handle_folding_ranges,
        )
        .await
    }

    async fn selection_range(
        &self,
        parameters: SelectionRangeParams,
    ) -> Result<Option<Vec<SelectionRange>>> {
        self.queue
            .respond(
                parameters.text_document.uri,
                parameters.positions,
                navigation::handle_selection_ranges,
            )
            .await
    }

    async fn prepare_call_hierarchy(
        &self,
        parameters: CallHierarchyPrepareParams,
    ) -> Result<Option<Vec<CallHierarchyItem>>> {
        let target = parameters.text_document_position_params;
        self.queue
            .respond(
                target.text_document.uri,
                target.position,
                navigation::handle_prepare_call_hierarchy,
            )
            .await
    }

    async fn incoming_calls(
        &self,
        parameters: CallHierarchyIncomingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyIncomingCall>>> {
        let CallHierarchyItem { uri, selection_range, .. } = parameters.item;
        self.queue
            .respond_preserialized(uri, selection_range.start, navigation::handle_incoming_calls)
            .await
    }

    async fn outgoing_calls(
        &self,
        parameters: CallHierarchyOutgoingCallsParams,
    ) -> Result<Option<Vec<CallHierarchyOutgoingCall>>> {
        let CallHierarchyItem { uri, selection_range, .. } = parameters.item;
        self.queue.respond(uri, selection_range.start, navigation::handle_outgoing_calls).await
    }

    async fn semantic_tokens_full(
        &self,
        parameters: SemanticTokensParams,
    ) -> Result<Option<SemanticTokensResult>> {
        let (method, document) =
            (request::SemanticTokensFullRequest::METHOD, parameters.text_document);
        Ok(Some(
            self.respond_for_whole_document(method, document, (), tokens::handle_full_tokens)
                .await?
                .into(),
        ))
    }

    async fn semantic_tokens_full_delta(
        &self,
        parameters: SemanticTokensDeltaParams,
    ) -> Result<Option<SemanticTokensFullDeltaResult>> {
        let method = request::SemanticTokensFullDeltaRequest::METHOD;
        let SemanticTokensDeltaParams { text_document, previous_result_id, .. } = parameters;
        self.respond_for_whole_document(
            method,
            text_document,
            previous_result_id,
            tokens::handle_token_delta,
        )
        .await
    }

    async fn semantic_tokens_range(
        &self,
        parameters: SemanticTokensRangeParams,
    ) -> Result<Option<SemanticTokensRangeResult>> {
        let (uri, range) = (parameters.text_document.uri, parameters.range);
        Ok(Some(
            self.queue.respond_preserialized(uri, range, tokens::handle_range_tokens).await?.into(),
        ))
    }

    async fn inlay_hint(&self, parameters: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.queue
            .respond_preserialized(
                parameters.text_document.uri,
                parameters.range,
                annotations::handle_inlay_hints,
            )
            .await
    }

    async fn document_link(
        &self,
        parameters: DocumentLinkParams,
    ) -> Result<Option<Vec<DocumentLink>>> {
        let method = request::DocumentLinkRequest::METHOD;
        self.respond_for_whole_document(
            method,
            parameters.text_document,
            (),
            annotations::handle_document_links,
        )
        .await
    }

    async fn completion(&self, parameters: CompletionParams) -> Result<Option<CompletionResponse>> {
        let target = parameters.text_document_position;
        self.queue
            .respond(target.text_document.uri, target.position, editing::handle_completion)
            .await
    }

    async fn signature_help(
        &self,
        parameters: SignatureHelpParams,
    ) -> Result<Option<SignatureHelp>> {
        let target = parameters.text_document_position_params;
        self.queue
            .respond(target.text_document.uri, target.position, editing::handle_signature_help)
            .await
    }

    async fn formatting(
        &self,
        parameters: DocumentFormattingParams,
    ) -> Result<Option<Vec<TextEdit>>> {
        self.queue
            .respond_preserialized(parameters.text_document.uri, None, editing::handle_formatting)
            .await
    }

    async fn range_formatting(
        &self,
        parameters: DocumentRangeFormattingParams,
    ) -> Result<Option<Vec<TextEdit>>> {
        self.queue
            .respond_preserialized(
                parameters.text_document.uri,
                Some(parameters.range),
                editing::handle_formatting,
            )
            .await
    }

    async fn code_action(
        &self,
        parameters: CodeActionParams,
    ) -> Result<Option<CodeActionResponse>> {
        self.queue
            .respond(parameters.text_document.uri.clone(), parameters, actions::handle_code_actions)
            .await
    }

    async fn execute_command(&self, parameters: ExecuteCommandParams) -> Result<Option<Value>> {
        let argument = parameters.arguments.into_iter().next().unwrap_or_default();
        let key: actions::ActionKey = serde_json::from_value(argument)
            .map_err(|error| Error::invalid_params(error.to_string()))?;
        if parameters.command == actions::APPLY_ACTION {
            let edit = self.queue.respond(key.uri.clone(), key, actions::compute_edit).await?;
            let edit = edit.ok_or_else(|| create_request_error("the document is closed"))?;
            let client = self.client.clone();
            tokio::spawn(async move { client.apply_edit(edit).await });
            return Ok(None);
        }
        let diff = self.queue.respond(key.uri.clone(), key, actions::compute_diff).await?;
        let window = self.session.get().and_then(|session| session.client.window.as_ref());
        let can_show = window
            .and_then(|window| window.show_document.as_ref())
            .is_some_and(|capabilities| capabilities.support);
        if can_show && let Some(diff) = &diff {
            self.diff_viewer.show(&self.client, diff).map_err(create_request_error)?;
        }
        Ok(diff.map(Value::from))
    }

    async fn code_action_resolve(&self, action: CodeAction) -> Result<CodeAction> {
        let Some(key) = actions::parse_action_key(&action) else { return Ok(action) };
        let resolved =
            self.queue.respond(key.uri.clone(), (action, key), actions::resolve_action).await?;
        resolved.ok_or_else(|| create_request_error("the document is closed"))
    }
}
