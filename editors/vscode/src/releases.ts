// Shows the LLVM releases that the module at the cursor is checked against.
import * as vscode from "vscode";

import type { Status } from "./protocol";
import { isIrDocument, LANGUAGES, type LanguageServer } from "./server";

const DEBOUNCE_MILLISECONDS = 200;

export class ReleaseStatus implements vscode.Disposable {
  private readonly statusItem = vscode.languages.createLanguageStatusItem(
    "irlens.releases",
    LANGUAGES,
  );
  private readonly subscriptions: vscode.Disposable[];
  private timer: ReturnType<typeof setTimeout> | undefined;
  /** Incremented by each update, so that a late response is discarded. */
  private generation = 0;

  constructor(private readonly server: LanguageServer) {
    this.statusItem.name = "LLVM releases";
    this.statusItem.text = "LLVM";
    this.statusItem.detail = "releases that irlens checks against";
    this.statusItem.command = {
      title: "Select",
      command: "workbench.action.openSettings",
      arguments: ["irlens.llvmVersion"],
    };
    const scheduleUpdate = () => {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => void this.updateItem(), DEBOUNCE_MILLISECONDS);
    };
    this.subscriptions = [
      vscode.window.onDidChangeActiveTextEditor(scheduleUpdate),
      vscode.window.onDidChangeTextEditorSelection(scheduleUpdate),
      // The server publishes diagnostics after each edit and each change of configuration.
      vscode.languages.onDidChangeDiagnostics(scheduleUpdate),
    ];
    scheduleUpdate();
  }

  dispose(): void {
    clearTimeout(this.timer);
    vscode.Disposable.from(this.statusItem, ...this.subscriptions).dispose();
  }

  private async updateItem(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !isIrDocument(editor.document)) return;
    const generation = ++this.generation;
    // The server's own status item reports why a request fails.
    const status = await this.requestStatus(editor).catch(() => null);
    if (generation !== this.generation) return;
    this.statusItem.text = status ? `LLVM ${status.llvmVersions}` : "LLVM";
  }

  private async requestStatus({ document, selection }: vscode.TextEditor): Promise<Status | null> {
    const client = await this.server.getRunningClient();
    const converter = client.code2ProtocolConverter;
    const parameters = converter.asTextDocumentPositionParams(document, selection.active);
    return client.sendRequest<Status | null>("irlens/status", parameters);
  }
}
