// Builds irlens.vsix for this platform. IRLENS is the path of the server to bundle; otherwise one is built.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync } from "node:fs";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

const executableName = process.platform === "win32" ? "irlens.exe" : "irlens";

/** Builds the server in release mode, and returns its path. */
function buildServer(): string {
  const flags = ["build", "--release", "--locked", "--message-format=json-render-diagnostics"];
  const buildOutput = execFileSync("cargo", flags, {
    cwd: "../..",
    stdio: ["ignore", "pipe", "inherit"],
  });
  const lines = buildOutput.toString().trim().split("\n");
  const messages = lines.map((line) => JSON.parse(line) as { executable?: string });
  const path = messages.findLast((message) => message.executable)?.executable;
  if (!path) throw new Error("cargo built no executable");
  return path;
}

mkdirSync("server", { recursive: true });
copyFileSync(process.env.IRLENS ?? buildServer(), `server/${executableName}`);
copyFileSync("../../LICENSE", "LICENSE");

const commonOptions = { bundle: true, minify: true, outdir: "dist" };
await build({
  ...commonOptions,
  entryPoints: ["src/extension.ts"],
  platform: "node",
  external: ["vscode"],
});
await build({ ...commonOptions, entryPoints: ["src/panel/panel.ts", "src/panel/panel.css"] });

await createVSIX({
  packagePath: "irlens.vsix",
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
});
