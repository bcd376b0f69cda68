const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = workspace.getConfiguration("combat").get("path");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "combat" }));
  client = new LanguageClient("combat", "combat", { command, args: ["lsp"] }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
