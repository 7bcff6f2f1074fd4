// The packaged extension in a real VS Code. Run `npm run package` first.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { Workbench } from "./workbench.mjs";

const LOOP_SOURCE = `define i32 @sum(ptr align 4 dereferenceable(4) %scale, ptr %items, i64 %n) {
entry:
  %unused = add i64 %n, 1
  br label %head
head:
  %i = phi i64 [ 0, %entry ], [ %next, %"<img src=x>" ]
  %total = phi i32 [ 0, %entry ], [ %more, %"<img src=x>" ]
  %done = icmp eq i64 %i, %n
  br i1 %done, label %exit, label %"<img src=x>"
"<img src=x>":
  %factor = load i32, ptr %scale, !tbaa !3
  %slot = getelementptr i16, ptr %items, i64 %i
  %item = load i16, ptr %slot, !tbaa !5
  %wide = sext i16 %item to i32
  %scaled = mul i32 %wide, %factor
  %more = add i32 %total, %scaled
  %next = add i64 %i, 1
  br label %head
exit:
  ret i32 %total
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"short", !1, i64 0}
!5 = !{!4, !4, i64 0}
`;

const WARNING_SOURCE = readFileSync("../../examples/guarded-load.ll", "utf8");

let workbench;
const FILES = { "loop.ll": LOOP_SOURCE, "warned.ll": WARNING_SOURCE, "kernel.llir": LOOP_SOURCE };
before(async () => (workbench = await Workbench.start(FILES)));
after(() => workbench?.stop());

function showHover(hasText) {
  const hoverWidget = workbench.page.locator(".monaco-hover:visible", { hasText });
  return workbench.pressUntilVisible(["Control+K", "Control+I"], hoverWidget);
}

test("the quick fix removes the warning and changes the hover", async () => {
  const { page } = workbench;
  await workbench.openFile("guarded-load.ll", 25);
  await page.locator(".squiggly-warning").first().waitFor();
  const readVerdict = async () => (await showHover("This load is")).innerText();
  assert.match(await readVerdict(), /This load is not speculatable[^]*as:0:1/);
  await workbench.saveScreenshot("hover");
  await page.keyboard.press("Escape");
  const fix = page.locator(".action-widget .monaco-list-row.focused", { hasText: "as:" });
  await workbench.pressUntilVisible(["Control+."], fix);
  await workbench.saveScreenshot("quick-fix");
  await page.keyboard.press("Enter");
  await page.locator(".squiggly-warning").first().waitFor({ state: "detached" });
  assert.match(await readVerdict(), /This load is speculatable/);
  await page.keyboard.press("Escape");
});

test("a pass is previewed, and then applied", async () => {
  const { page } = workbench;
  await workbench.openFile("loop.ll", 3);
  await workbench.runCommand("irlens: Run passes...");
  await workbench.selectQuickPickItem("Remove unused instructions");
  await page.getByRole("button", { name: "OK" }).click();
  await workbench.selectQuickPickItem("The whole file");
  await page.locator(".monaco-diff-editor .line-delete").first().waitFor();
  await workbench.saveScreenshot("preview");
  assert.equal(await page.locator(".tab.dirty", { hasText: "loop.ll" }).count(), 0);
  await page.getByRole("button", { name: "Apply" }).click();
  await page.locator(".tab.dirty", { hasText: "loop.ll" }).waitFor();
  await workbench.locateLine("%unused").waitFor({ state: "detached" });
  await page.keyboard.press("Control+Z");
  await workbench.locateLine("%unused").waitFor();
});

test("the control-flow graph marks loops and loads, and follows edits", async () => {
  await workbench.openFile("loop.ll", 11);
  await workbench.runCommand("irlens: Show control-flow graph");
  await workbench.panel.locator(".group").waitFor();
  await workbench.panel.locator(".node.current .heading", { hasText: "<img src=x>" }).waitFor();
  assert.equal(await workbench.panel.locator("img").count(), 0);
  await workbench.panel.locator("text.good", { hasText: "%factor" }).waitFor();
  await workbench.saveScreenshot("cfg");
  await workbench.panel.locator("text.bad", { hasText: "%item" }).click();
  await workbench.waitForCursorLine(13);
  await workbench.page.keyboard.type("store i8 0, ptr %slot\n%extra = load i8, ptr %slot\n");
  await workbench.panel.locator("text", { hasText: "%extra" }).waitFor();
});

test("the TBAA tree highlights the access at the cursor", async () => {
  await workbench.openFile("loop.ll", 11);
  await workbench.panel.getByRole("button", { name: "TBAA" }).click();
  await workbench.panel.locator(".node.current", { hasText: "int" }).waitFor();
  await workbench.saveScreenshot("tbaa");
  await workbench.panel.locator(".heading", { hasText: "short" }).click();
  await workbench.waitForCursorLine(29);
});

test("the storage map shows subsets", async () => {
  const lines = readFileSync("../../examples/common-block.fir", "utf8").split("\n");
  const findDeclarationLine = (name) =>
    1 + lines.findIndex((line) => /declare.*storage/.test(line) && line.includes(`E${name}"`));
  await workbench.openFile("common-block.fir", findDeclarationLine("u"));
  await workbench.runCommand("irlens: Show storage map");
  await workbench.panel.locator(".member.current .name", { hasText: /^u$/ }).waitFor();
  assert.equal(await workbench.panel.locator(".subset").count(), 2);
  await workbench.saveScreenshot("storage");
  await workbench.panel.locator(".name", { hasText: /^w$/ }).click();
  await workbench.waitForCursorLine(findDeclarationLine("w"));
  assert.match(await (await showHover("bytes_")).innerText(), /bytes_24_to_27/);
  await workbench.saveScreenshot("storage-hover");
});

test("a changed setting reaches the server", async () => {
  await workbench.openFile("warned.ll", 25);
  const warning = workbench.page
    .locator(".editor-group-container.active .squiggly-warning")
    .first();
  await warning.waitFor();
  workbench.writeSettings("Machine", { "irlens.allow": ["speculated-cast-load"] });
  await warning.waitFor({ state: "detached" });
});

test("the status item shows the release range of a Triton file", async () => {
  await workbench.openFile("kernel.llir", 3);
  const waitForRange = async (hasText) => {
    await workbench.page.locator('[id="status.languageStatus"]').click();
    await workbench.page.locator(".hover-language-status", { hasText }).waitFor();
    await workbench.page.keyboard.press("Escape");
  };
  await waitForRange("LLVM 22 to 23");
  workbench.writeSettings("Machine", { "irlens.llvmVersion": 21 });
  await waitForRange("LLVM 21");
});

test("a missing server binary shows an error notification", async () => {
  workbench.writeSettings("Machine", { "irlens.server.path": "/nowhere/irlens" });
  await workbench.page
    .locator(".notification-list-item", { hasText: "cannot start its server" })
    .waitFor();
});
