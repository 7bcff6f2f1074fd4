import * as vscode from "vscode";

import { PassRunner } from "./passes";
import { DiagramPanel } from "./diagrams";
import { ReleaseStatus } from "./releases";
import { PREVIEW_SCHEME, LanguageServer } from "./server";

let activeServer: LanguageServer | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const languageServer = (activeServer = new LanguageServer(context.extensionUri));
  const passRunner = new PassRunner(languageServer);
  const diagramPanel = new DiagramPanel(languageServer, context.extensionUri);
  const commands = {
    runPasses: () => passRunner.runPasses(),
    showCfg: () => diagramPanel.showDiagram("cfg"),
    showStorage: () => diagramPanel.showDiagram("storage"),
    showTbaa: () => diagramPanel.showDiagram("tbaa"),
    restart: () => languageServer.restart(),
    showLog: () => languageServer.log.show(),
  };
  context.subscriptions.push(
    languageServer,
    diagramPanel,
    new ReleaseStatus(languageServer),
    ...Object.entries(commands).map(([name, handler]) =>
      vscode.commands.registerCommand(`irlens.${name}`, handler),
    ),
    vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, passRunner),
    vscode.workspace.onDidChangeConfiguration(async (event) => {
      if (event.affectsConfiguration("irlens.server.path")) await languageServer.restart();
    }),
  );
  void languageServer.restart();
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}
