// Starts `llm-canary lsp`, which does all the work.
const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = (context) => {
  const settings = workspace.getConfiguration("llm-canary");
  const language = settings.get("language");
  const logs = settings.get("logs").flatMap((path) => ["--logs", path]);
  const args = ["lsp", ...(language === "auto" ? [] : ["--lang", language]), ...logs];
  const server = { command: settings.get("command"), args };
  const documentSelector = ["yaml", "llm-canary-policy"].flatMap((language) => [
    { language, scheme: "file" },
    { language, scheme: "untitled" },
  ]);
  const fileEvents = workspace.createFileSystemWatcher("**/*.{policy,txt,yaml,yml,json,jsonl,csv,tsv}");
  context.subscriptions.push(fileEvents);
  client = new LanguageClient("llm-canary", "llm-canary", server, { documentSelector, synchronize: { fileEvents } });
  return client.start().catch(() => {
    const advice = "Run pip install '.[lsp]' in the llm-canary checkout, and give its path in the setting llm-canary.command.";
    window.showErrorMessage(`Could not start ${server.command}. ${advice}`);
  });
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
