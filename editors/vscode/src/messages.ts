/** The server's sentences, as a user of VS Code should read them. */
import * as vscode from "vscode";
import { ErrorCodes, LSPErrorCodes, ResponseError } from "vscode-languageclient/node";
import { SETTING_NAMES } from "./settings";

const IN_CONFIG_FILE = /(\bset ifly\..*?) in (?:\/|[A-Z]:\\).*?(?=\.(?:\s|$))/i;
const SETTING = new RegExp(`(?<![\\w./])(${SETTING_NAMES.join("|").replaceAll(".", "\\.")})\\b`, "g");

const CUT_OFF: number[] = [
  ErrorCodes.PendingResponseRejected,
  ErrorCodes.ConnectionInactive,
  ErrorCodes.MessageWriteError,
  LSPErrorCodes.RequestCancelled,
];
const ARGUMENTS: Record<string, string> = { repoUrl: "address", repo: "repository", pattern: "text", symbol: "name" };

/** Names each setting as VS Code does, which also has a better place to set it than config.toml. */
export function reworded(text: string): string {
  return text.replace(SETTING, "ifly.$1").replace(IN_CONFIG_FILE, "$1 in Settings");
}

export function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  const code = error instanceof ResponseError ? error.code : 0;
  if (CUT_OFF.includes(code) || /^Client is not running|^Connection is (closed|disposed)/.test(text)) {
    return "The server stopped before it could answer. Try again.";
  }
  return reworded(code === ErrorCodes.InvalidParams ? withoutArgument(text) : text);
}

/** A refusal begins with the name of the argument, which the user has never seen. */
function withoutArgument(text: string): string {
  return text.replace(/^([a-z]\w*): (it\b)?/, (_, name: string, it) => (it ? `The ${ARGUMENTS[name] ?? name}` : ""));
}

/** For a list or the status bar, where `$(name)` would be drawn as an icon. */
export const withoutIcons = (text: string) => text.replace(/\$\([\w~-]+\)/g, "\\$&");

/** For a notification, where `[label](command:name)` would be a link. */
export const withoutLinks = (text: string) => text.replaceAll("](", "] (");

const SHOW = {
  error: vscode.window.showErrorMessage,
  warning: vscode.window.showWarningMessage,
  information: vscode.window.showInformationMessage,
};

/** A notification, with a button for each action. The first setting that it names gets one too. */
export function notify(kind: keyof typeof SHOW, text: string, actions: Record<string, () => unknown> = {}): void {
  const setting = /\bifly\.\w+\.\w+/.exec(text)?.[0];
  if (setting && SETTING_NAMES.includes(setting.slice("ifly.".length))) {
    actions = { ...actions, "Open Settings": () => openSettings(setting) };
  }
  void SHOW[kind](withoutLinks(text), ...Object.keys(actions)).then((chosen) =>
    chosen ? reporting(actions[chosen]) : undefined,
  );
}

/** Runs an action, and shows its failure. */
export async function reporting(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    const isCancelled = error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
    if (!isCancelled && !(error instanceof vscode.CancellationError)) {
      notify("error", messageOf(error));
    }
  }
}

/** A remote window lists addresses, keys and paths only under its own tab. */
export function openSettings(query: string): Thenable<unknown> {
  const command = vscode.env.remoteName ? "openRemoteSettings" : "openSettings";
  return vscode.commands.executeCommand(`workbench.action.${command}`, { query });
}
