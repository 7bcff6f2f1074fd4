// Starts code-server with the packaged extension, and drives it in Chromium.
import { execFileSync, spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.colorTheme": `Default ${process.env.THEME ?? "Dark"} Modern`,
  "chat.disableAIFeatures": true,
  "editor.hover.above": false,
  "editor.minimap.enabled": false,
  "editor.stickyScroll.enabled": false,
  "files.autoSave": "off",
};

const findExecutable = (name) => execFileSync("which", [name]).toString().trim();

export class Workbench {
  static async start(files) {
    const workbench = new Workbench();
    workbench.root = mkdtempSync(join(tmpdir(), "irlens-vscode-"));
    const projectDirectory = join(workbench.root, "project");
    cpSync("../../examples", projectDirectory, { recursive: true });
    for (const [name, text] of Object.entries(files))
      writeFileSync(join(projectDirectory, name), text);
    workbench.writeSettings("User", SETTINGS);
    workbench.writeSettings("Machine", {});

    // code-server needs the Node.js that is installed beside it.
    const PATH = dirname(findExecutable("code-server")) + delimiter + process.env.PATH;
    const env = { ...process.env, PATH, EXTENSIONS_GALLERY: "{}", XDG_CONFIG_HOME: workbench.root };
    const directoryFlags = [
      "--user-data-dir",
      join(workbench.root, "user"),
      "--extensions-dir",
      join(workbench.root, "extensions"),
    ];
    execFileSync("code-server", [...directoryFlags, "--install-extension", "irlens.vsix"], { env });
    const flags =
      "--bind-addr 127.0.0.1:0 --auth none --disable-telemetry --disable-update-check --disable-workspace-trust";
    // A separate process group, because a child process outlives the launcher.
    workbench.server = spawn("code-server", [...directoryFlags, ...flags.split(" ")], {
      env,
      detached: true,
    });
    let serverUrl;
    for await (const line of createInterface(workbench.server.stdout)) {
      serverUrl = /listening on (http:\S+)/.exec(line)?.[1];
      if (serverUrl) break;
    }
    workbench.server.stdout.resume();

    const executablePath = process.env.CHROMIUM ?? findExecutable("chromium");
    workbench.browser = await chromium.launch({ executablePath });
    // A hover takes up at most a quarter of the editor's height.
    workbench.page = await workbench.browser.newPage({ viewport: { width: 1280, height: 1800 } });
    workbench.page.setDefaultTimeout(90_000);
    await workbench.page.goto(`${serverUrl}?folder=${encodeURIComponent(projectDirectory)}`);
    await workbench.page.getByRole("treeitem", { name: "guarded-load.ll" }).waitFor();
    await workbench.page.keyboard.press("Control+B");
    return workbench;
  }

  async stop() {
    await this.browser?.close();
    process.kill(-this.server.pid, "SIGKILL");
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }

  writeSettings(scope, settings) {
    mkdirSync(join(this.root, "user", scope), { recursive: true });
    writeFileSync(join(this.root, "user", scope, "settings.json"), JSON.stringify(settings));
  }

  /** Chooses an entry of the quick pick that is open. */
  async selectQuickPickItem(label) {
    await this.page
      .locator(".quick-input-list .monaco-list-row", { hasText: label })
      .first()
      .click();
  }

  /**
   * Presses `keys` until `locator` is visible. VS Code cancels a user's request when one of its
   * own supersedes it, such as the code action request after new diagnostics.
   */
  async pressUntilVisible(keys, locator) {
    for (let attempt = 1; ; attempt++) {
      for (const key of keys) await this.page.keyboard.press(key);
      try {
        await locator.waitFor({ timeout: 6000 });
        return locator;
      } catch (error) {
        if (attempt === 10) throw error;
        await this.page.keyboard.press("Escape");
      }
    }
  }

  async fillQuickOpen(text) {
    const input = await this.pressUntilVisible(["F1"], this.page.locator(".quick-input-box input"));
    await input.fill(text);
  }

  async runCommand(title) {
    await this.fillQuickOpen(`>${title}`);
    await this.selectQuickPickItem(title);
  }

  async openFile(name, line) {
    await this.fillQuickOpen(`${name}:${line}:3`);
    await this.selectQuickPickItem(name);
    await this.page.locator(".tab.active", { hasText: name }).waitFor();
    await this.waitForCursorLine(line);
  }

  waitForCursorLine(line) {
    return this.page.locator(".statusbar", { hasText: `Ln ${line},` }).waitFor();
  }

  /** A line of the first editor group. */
  locateLine(text) {
    return this.page
      .locator(".editor-group-container")
      .first()
      .locator(".view-line", { hasText: text });
  }

  get panel() {
    return this.page.frameLocator("iframe.webview").frameLocator("#active-frame");
  }

  /** Saves a screenshot if SCREENSHOTS names a directory. */
  async saveScreenshot(name) {
    if (!process.env.SCREENSHOTS) return;
    await this.page.mouse.move(0, 0);
    await this.page.waitForTimeout(1500);
    await this.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
  }
}
