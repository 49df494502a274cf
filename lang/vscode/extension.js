// Starts `refine lsp` for models and property files.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
async function activate(context) {
  const settings = vscode.workspace.getConfiguration("refine");
  const command = settings.get("path", "refine");
  const args = settings.get("mocha") ? ["lsp", "--mocha"] : ["lsp"];
  // An imported file may change while it is not open.
  const fileEvents = vscode.workspace.createFileSystemWatcher("**/*.rm");
  context.subscriptions.push(fileEvents);
  const documentSelector = ["reactive-modules", "reactive-modules-properties"].flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  client = new LanguageClient("refine", "refine", { command, args }, { documentSelector, synchronize: { fileEvents } });
  try {
    await client.start();
  } catch {
    client = undefined;
    vscode.window.showErrorMessage("Cannot start refine. Install it, or give its path in the setting refine.path.");
  }
}

/** @returns {Promise<void> | undefined} */
function deactivate() {
  return client?.stop();
}

module.exports = { activate, deactivate };
