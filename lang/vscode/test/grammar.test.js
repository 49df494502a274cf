// Runs the grammars through the tokenizer that VS Code uses.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const { grammars } = require("../package.json").contributes;

const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"))).then(() => oniguruma),
  loadGrammar: async (scope) => require(path.join("..", grammars.find((it) => it.scopeName === scope).path)),
});

/**
 * The coloured tokens of a text, each as its text and the first word of its scope.
 * @param {string} scope
 * @param {string} text
 * @returns {Promise<string>}
 */
async function coloured(scope, text) {
  const grammar = await registry.loadGrammar(scope);
  const found = [];
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    for (const { startIndex, endIndex, scopes } of tokens.filter((token) => token.scopes.length > 1)) {
      found.push(`${line.slice(startIndex, endIndex)}:${scopes.at(-1).split(".")[0]}`);
    }
  }
  return found.join(" ");
}

const MODELS = [
  ["module M -- atom", "module:storage M:entity -- atom:comment"],
  ["event atom controls e /* a\nb */", "event:storage atom:storage controls:keyword /*:comment  a:comment b :comment */:comment"],
  ["st.type, init.x, in, next, x_2 : event", "event:support"],
  ["[] go: x' -> e!", "[]:keyword go:entity ':keyword ->:keyword !:keyword"],
  ["#foreach i = (0..$N)", "#foreach:keyword =:keyword 0:constant ..:keyword $N:variable"],
  ["R(n) := hide a in next(A) endhide", "R:entity :=:keyword hide:keyword in:keyword next:keyword endhide:keyword"],
  [
    "lemma l: A refines B\n  by assume-guarantee k\nconst by = 1",
    "lemma:storage l:entity refines:keyword by:keyword assume-guarantee:support const:storage by:entity =:keyword 1:constant",
  ],
];

for (const [text, expected] of MODELS) {
  test(text, async () => {
    const found = await coloured("source.reactive-modules", text);
    assert.equal(found, expected);
  });
}

test("properties", async () => {
  assert.equal(
    await coloured("source.reactive-modules-properties", 'atl "a" <<P>> G (step U N - 1); -- b'),
    'atl:storage "a":string <<:keyword >>:keyword G:keyword U:keyword -:keyword 1:constant -- b:comment',
  );
});
