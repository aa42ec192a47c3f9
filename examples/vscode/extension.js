const { LanguageClient } = require("vscode-languageclient/node");

const client = new LanguageClient("ptxkit", { command: "ptxkit", args: ["lsp"] }, { documentSelector: ["ptx"] });

exports.activate = () => client.start();
exports.deactivate = () => client.stop();
