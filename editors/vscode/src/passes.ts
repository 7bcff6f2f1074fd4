// "Run passes...": prompts for passes, previews the diff, and applies it on confirmation.
import * as vscode from "vscode";
import type { LanguageClient, TextEdit } from "vscode-languageclient/node";

import type { Pass } from "./protocol";
import {
  PREVIEW_SCHEME,
  type LanguageServer,
  isIrDocument,
  escapeNotificationLinks,
} from "./server";

interface TransformResult {
  text: string;
  edits: TextEdit[];
  notes: string[];
}

export class PassRunner implements vscode.TextDocumentContentProvider {
  private readonly previews = new Map<string, string>();
  private nextPreviewId = 0;

  constructor(private readonly server: LanguageServer) {}

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.previews.get(uri.query);
  }

  async runPasses(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !isIrDocument(editor.document)) return;
    const { document } = editor;
    const client = await this.server.getRunningClient();
    const request = await promptTransformParameters(client, editor);
    if (!request) return;

    const version = document.version;
    const title = request.passes.join(", ");
    const result = await vscode.window.withProgress(
      { location: vscode.ProgressLocation.Window, title },
      () => client.sendRequest<TransformResult>("irlens/transform", request),
    );
    const notes = escapeNotificationLinks(result.notes.slice(0, 3).join("; "));
    result.notes.forEach((note) => this.server.log.appendLine(note));
    if (result.edits.length === 0) {
      void vscode.window.showInformationMessage(`${title}: nothing to change. ${notes}`);
      return;
    }
    if (!(await this.confirmWithPreview(document, result.text, title, notes))) return;
    if (document.version !== version) {
      throw new Error("The file changed after the preview was made, so nothing was applied.");
    }
    const edit = new vscode.WorkspaceEdit();
    edit.set(document.uri, await client.protocol2CodeConverter.asTextEdits(result.edits));
    await vscode.workspace.applyEdit(edit);
  }

  /** Shows the diff against `text`, and returns whether the user chose to apply it. */
  private async confirmWithPreview(
    document: vscode.TextDocument,
    text: string,
    title: string,
    notes: string,
  ): Promise<boolean> {
    const query = String(this.nextPreviewId++);
    const preview = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path: document.uri.path, query });
    this.previews.set(query, text);
    await vscode.commands.executeCommand("vscode.diff", document.uri, preview, `After ${title}`, {
      preview: false,
    });
    const choice = await vscode.window.showInformationMessage(
      `Apply ${title}? ${notes}`,
      "Apply",
      "Discard",
    );
    // The file stays open in its own tab, so closing the diff loses nothing.
    await vscode.window.showTextDocument(document);
    const isPreview = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputTextDiff && input.modified.toString() === preview.toString();
    await vscode.window.tabGroups.close(
      vscode.window.tabGroups.all.flatMap((group) => group.tabs).filter(isPreview),
    );
    this.previews.delete(query);
    return choice === "Apply";
  }
}

/** The parameters of `irlens/transform`, or `undefined` if the user cancels. */
async function promptTransformParameters(client: LanguageClient, editor: vscode.TextEditor) {
  const { textDocument, position } = client.code2ProtocolConverter.asTextDocumentPositionParams(
    editor.document,
    editor.selection.active,
  );
  const passes = await promptPassOrder(
    await client.sendRequest<Pass[]>("irlens/passes", { textDocument }),
  );
  if (passes.length === 0) return undefined;
  const scope = await vscode.window.showQuickPick(["This function", "The whole file"], {
    title: "Run on",
  });
  if (!scope) return undefined;
  const assumption = passes.includes("psub")
    ? await vscode.window.showQuickPick(
        [
          "Only where it provably preserves semantics",
          "Assume the same object, as C and C++ guarantee",
        ],
        {
          title: "Rewrite pointer subtractions",
        },
      )
    : "";
  if (assumption === undefined) return undefined;
  return {
    textDocument,
    passes,
    position: scope === "This function" ? position : null,
    assumeSameObject: assumption.startsWith("Assume"),
  };
}

/** Returns the names of the selected passes, in selection order. */
function promptPassOrder(passes: Pass[]): Promise<string[]> {
  const picker = vscode.window.createQuickPick();
  picker.items = passes.map(({ name, description }) => ({ label: name, description }));
  picker.canSelectMany = true;
  picker.title = "Select the passes in execution order";
  let orderedNames: string[] = [];
  picker.onDidChangeSelection((items) => {
    const selectedNames = items.map((item) => item.label);
    orderedNames = [
      ...new Set([
        ...orderedNames.filter((name) => selectedNames.includes(name)),
        ...selectedNames,
      ]),
    ];
    picker.title = orderedNames.join(", ") || picker.title;
  });
  picker.show();
  return new Promise<string[]>((resolve) => {
    picker.onDidAccept(() =>
      resolve(
        orderedNames.length > 0 ? orderedNames : picker.activeItems.map((item) => item.label),
      ),
    );
    picker.onDidHide(() => resolve([]));
  }).finally(() => picker.dispose());
}
