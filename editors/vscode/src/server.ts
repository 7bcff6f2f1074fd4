// Finds, starts and restarts the language server, and shows its state.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";

import * as vscode from "vscode";
import { LanguageClient, RevealOutputChannelOn, State } from "vscode-languageclient/node";

export const LANGUAGES = ["llvm", "fir"];

export const PREVIEW_SCHEME = "irlens-preview";

export function isIrDocument(document: vscode.TextDocument): boolean {
  return LANGUAGES.includes(document.languageId) && document.uri.scheme !== PREVIEW_SCHEME;
}

export class LanguageServer implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("irlens", { log: true });
  private readonly statusItem = vscode.languages.createLanguageStatusItem("irlens", LANGUAGES);
  private client: LanguageClient | undefined;
  /** Serializes restarts. Requests wait until it resolves. */
  private pendingRestart: Promise<void> = Promise.resolve();

  constructor(private readonly extensionUri: vscode.Uri) {
    this.statusItem.name = "irlens";
    this.statusItem.text = "irlens";
    this.statusItem.command = { title: "Restart", command: "irlens.restart" };
  }

  restart(): Promise<void> {
    this.pendingRestart = this.pendingRestart.then(() => this.stop()).then(() => this.start());
    return this.pendingRestart;
  }

  async getRunningClient(): Promise<LanguageClient> {
    await this.pendingRestart;
    if (!this.client?.isRunning()) {
      throw new Error("The irlens server is not running. Try “irlens: Restart server”.");
    }
    return this.client;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch((error: unknown) => this.log.error(String(error)));
  }

  dispose(): void {
    this.statusItem.dispose();
    this.log.dispose();
  }

  /** Returns `irlens.server.path` if set, or else the bundled binary, or else a name on PATH. */
  private resolveServerPath(): string {
    const configuredPath = vscode.workspace.getConfiguration("irlens").get<string>("server.path");
    const name = process.platform === "win32" ? "irlens.exe" : "irlens";
    const bundledPath = vscode.Uri.joinPath(this.extensionUri, "server", name).fsPath;
    return configuredPath || (existsSync(bundledPath) ? bundledPath : name);
  }

  private async start(): Promise<void> {
    const command = this.resolveServerPath();
    this.showState(State.Starting);
    try {
      const { stdout } = await promisify(execFile)(command, ["--version"]);
      this.log.info(`Starting ${stdout.trim()}: ${command}`);
      const documentSelector = LANGUAGES.flatMap((language) =>
        ["file", "untitled"].map((scheme) => ({ language, scheme })),
      );
      this.client = new LanguageClient(
        "irlens",
        { command, args: ["server"] },
        {
          documentSelector,
          initializationOptions: vscode.workspace.getConfiguration("irlens"),
          synchronize: { configurationSection: "irlens" },
          outputChannel: this.log,
          revealOutputChannelOn: RevealOutputChannelOn.Never,
        },
      );
      this.client.onDidChangeState(({ newState }) => this.showState(newState));
      await this.client.start();
    } catch (error) {
      this.log.error(String(error));
      this.showState(State.Stopped);
      void reportStartFailure(command);
    }
  }

  private showState(state: State): void {
    const { Error, Information } = vscode.LanguageStatusSeverity;
    this.statusItem.busy = state === State.Starting;
    this.statusItem.detail = State[state].toLowerCase();
    this.statusItem.severity = state === State.Stopped ? Error : Information;
  }
}

async function reportStartFailure(command: string): Promise<void> {
  const [settingsAction, logAction] = ["Open settings", "Show log"];
  const choice = await vscode.window.showErrorMessage(
    `irlens cannot start its server, ${escapeNotificationLinks(command)}. Set irlens.server.path to the path of an ` +
      "irlens binary, or clear it to use the bundled one.",
    settingsAction,
    logAction,
  );
  if (choice === settingsAction) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "irlens.server.path");
  } else if (choice === logAction) {
    await vscode.commands.executeCommand("irlens.showLog");
  }
}

/** Prevents VS Code from rendering `[text](command:...)` in a notification as a link. */
export function escapeNotificationLinks(text: string): string {
  return text.replaceAll("](", "] (");
}
