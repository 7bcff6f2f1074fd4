// The side panel: redrawn on cursor moves and edits. A click in it reveals the source line.
import * as vscode from "vscode";

import type { RenderMessage, PanelMessage, Picture, PictureKind } from "./protocol";
import { type LanguageServer, isIrDocument } from "./server";

/** Laying out a graph takes far longer than a keystroke, so redraws are debounced. */
const DEBOUNCE_MILLISECONDS = 120;

export class DiagramPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private kind: PictureKind = "cfg";
  /** The last active IR editor. There is no active editor while the panel has the focus. */
  private editor: vscode.TextEditor | undefined;
  private timer: NodeJS.Timeout | undefined;
  /** Incremented by each redraw, so that a late response is discarded. */
  private generation = 0;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: LanguageServer,
    private readonly extensionUri: vscode.Uri,
  ) {
    this.trackEditor(vscode.window.activeTextEditor);
    this.subscriptions = vscode.Disposable.from(
      vscode.window.onDidChangeActiveTextEditor((editor) => this.trackEditor(editor)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) =>
        this.trackEditor(textEditor),
      ),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document === this.editor?.document) this.scheduleRedraw();
      }),
    );
  }

  showDiagram(kind: PictureKind): void {
    this.kind = kind;
    this.panel ??= this.createPanel();
    this.panel.reveal(this.panel.viewColumn, true);
    this.scheduleRedraw();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
    this.panel?.dispose();
  }

  private trackEditor(editor: vscode.TextEditor | undefined): void {
    if (!editor || !isIrDocument(editor.document)) return;
    this.editor = editor;
    this.scheduleRedraw();
  }

  private createPanel(): vscode.WebviewPanel {
    const bundleDirectory = vscode.Uri.joinPath(this.extensionUri, "dist");
    const panel = vscode.window.createWebviewPanel(
      "irlens",
      "irlens",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [bundleDirectory] },
    );
    const { webview } = panel;
    const resolveResourceUri = (name: string) =>
      webview.asWebviewUri(vscode.Uri.joinPath(bundleDirectory, name)).toString();
    const contentSecurityPolicy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
    webview.html = `<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${contentSecurityPolicy}">
      <link rel="stylesheet" href="${resolveResourceUri("panel.css")}">
      </head><body><nav></nav><main></main><script src="${resolveResourceUri("panel.js")}"></script></body></html>`;
    webview.onDidReceiveMessage(async (message: PanelMessage) => {
      if (message.type === "jump") await this.revealLine(message.line);
      else this.showDiagram(message.type === "show" ? message.kind : this.kind);
    });
    panel.onDidDispose(() => (this.panel = undefined));
    return panel;
  }

  private async revealLine(line: number): Promise<void> {
    if (!this.editor) return;
    const { document, viewColumn } = this.editor;
    const targetLine = document.lineAt(Math.min(line, document.lineCount) - 1);
    const start = targetLine.range.start.translate(0, targetLine.firstNonWhitespaceCharacterIndex);
    await vscode.window.showTextDocument(document, {
      viewColumn,
      selection: new vscode.Range(start, start),
    });
  }

  private scheduleRedraw(): void {
    clearTimeout(this.timer);
    if (!this.panel) return;
    // An edit cancels the request, and schedules the next redraw.
    const redraw = () =>
      this.redraw().catch((error: unknown) => this.server.log.appendLine(String(error)));
    this.timer = setTimeout(() => void redraw(), DEBOUNCE_MILLISECONDS);
  }

  private async redraw(): Promise<void> {
    const { editor, kind } = this;
    const generation = ++this.generation;
    let picture: Picture = { graphs: [], maps: [] };
    if (editor) {
      const client = await this.server.getRunningClient();
      const parameters = client.code2ProtocolConverter.asTextDocumentPositionParams(
        editor.document,
        editor.selection.active,
      );
      picture = await client.sendRequest<Picture>("irlens/picture", { ...parameters, kind });
    }
    if (generation === this.generation)
      await this.panel?.webview.postMessage({ kind, picture } satisfies RenderMessage);
  }
}
