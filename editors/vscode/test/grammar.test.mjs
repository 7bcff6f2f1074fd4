// The TextMate grammars and word patterns, with VS Code's own tokenizer.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const readSyntaxFile = (name) => JSON.parse(readFileSync(`syntaxes/${name}.json`, "utf8"));

await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm").buffer);
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => readSyntaxFile(`${scope.replace("source.", "")}.grammar`),
});

async function assertScopes(language, line, expected) {
  const { tokens } = (await registry.loadGrammar(`source.${language}`)).tokenizeLine(line, null);
  for (const [text, scope] of Object.entries(expected)) {
    const token = tokens.find(({ endIndex }) => endIndex > line.indexOf(text));
    assert.ok(token.scopes.at(-1).startsWith(scope), `${text}: ${token.scopes}`);
  }
}

test("LLVM IR tokens have the expected scopes", () =>
  assertScopes("llvm", '  %a.load = load volatile i32, ptr @"x;y", align 4, !tbaa !7 ; note', {
    "%a.load": "variable.other.local",
    "load v": "keyword.other.instruction",
    volatile: "storage.modifier",
    i32: "support.type",
    'y"': "variable.other.constant",
    4: "constant.numeric",
    "!tbaa": "entity.other.attribute-name",
    note: "comment",
  }));

test("FIR tokens have the expected scopes", () =>
  assertScopes("fir", '%1 = fir.alloca !fir.array<4xf32> {uniq_name = "a"} // note', {
    "fir.alloca": "keyword.other.instruction",
    "!fir.array": "support.type",
    f32: "support.type",
    uniq_name: "variable.other.property",
    note: "comment",
  }));

test("RUN and CHECK lines have the expected scopes", async () => {
  await assertScopes("llvm", "; RUN: opt %s | FileCheck", {
    RUN: "keyword.control",
    "%s": "variable",
  });
  await assertScopes("fir", "// CHECK-NEXT: [[X:.*]] {{a|b}}", {
    CHECK: "keyword.other",
    "X:.": "variable",
    "a|b": "string.regexp",
  });
  await assertScopes("llvm", "; NOTE: prose", { NOTE: "comment" });
});

test("a name with dots is one word", () => {
  for (const language of ["llvm", "fir"]) {
    const wordPattern = new RegExp(readSyntaxFile(`${language}.language`).wordPattern, "g");
    assert.deepEqual("(%a.b, @c.d)".match(wordPattern), ["%a.b", "@c.d"]);
  }
});
