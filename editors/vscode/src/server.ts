/** Starting ifly-ls, and calling its commands. */
import * as vscode from "vscode";
import {
  ClientCapabilities,
  DidChangeConfigurationNotification,
  LanguageClient,
  RevealOutputChannelOn,
  State,
  StaticFeature,
} from "vscode-languageclient/node";
import { keysOf, serverSettings, Settings } from "./settings";

export interface Activity {
  busy: boolean;
  fault: string;
}

export interface Place {
  uri: string;
  range: { start: { line: number; character: number }; end: { line: number; character: number } };
}

const ownClient: StaticFeature = {
  fillClientCapabilities(capabilities: ClientCapabilities) {
    capabilities.experimental = { ...capabilities.experimental, ifly: true };
  },
  initialize() {},
  getState: () => ({ kind: "static" }),
  clear() {},
};

export class Server {
  readonly activity = new vscode.EventEmitter<Activity>();
  readonly streamed = new vscode.EventEmitter<{ token: string; text: string }>();
  readonly running = new vscode.EventEmitter<boolean>();
  private readonly log = vscode.window.createOutputChannel("ifly-ls", { log: true });
  private client?: LanguageClient;
  private startedWith: Settings = {};
  private starting = Promise.resolve();

  restart(): Promise<void> {
    return (this.starting = this.starting.then(() => this.stop()).then(() => this.start()));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    await client?.dispose().catch(() => undefined);
  }

  async execute<T>(
    command: string,
    argument: object = {},
    cancel?: vscode.CancellationToken,
    workDoneToken?: string,
  ): Promise<T> {
    await this.starting;
    if (!this.client?.isRunning()) {
      throw new Error("The server is not running: check the setting ifly.server.path.");
    }
    const params = { command, arguments: [argument], workDoneToken };
    const method = "workspace/executeCommand";
    return cancel ? this.client.sendRequest(method, params, cancel) : this.client.sendRequest(method, params);
  }

  async sendSettings(): Promise<void> {
    await this.starting;
    const ifly = serverSettings();
    // The server keeps what it was started with, so only a restart can unset that.
    if (keysOf(this.startedWith).some((key) => !keysOf(ifly).includes(key))) {
      return this.restart();
    }
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { ifly } });
  }

  private async start(): Promise<void> {
    const command = vscode.workspace.getConfiguration("ifly").get<string>("server.path") || "ifly-ls";
    const client = new LanguageClient(
      "ifly",
      "ifly-ls",
      // Windows looks for programs in the current folder first, so that is not the project's.
      { command, args: ["--stdio"], options: { cwd: __dirname } },
      {
        documentSelector: [{ scheme: "file" }, { scheme: "untitled" }],
        initializationOptions: () => (this.startedWith = serverSettings()),
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        middleware: {
          executeCommand: (name, args, next) =>
            name === "ifly.editor.similar"
              ? vscode.commands.executeCommand("iflyLs.similar", args[0])
              : next(name, args),
        },
      },
    );
    client.registerFeature(ownClient);
    client.onNotification("ifly/activity", (activity) => this.activity.fire(activity));
    client.onNotification("ifly/stream", (piece) => this.streamed.fire(piece));
    client.onDidChangeState(({ newState }) => this.running.fire(newState === State.Running));
    try {
      await client.start();
      this.client = client;
    } catch {
      void offerPathSetting(command);
    }
  }
}

async function offerPathSetting(command: string): Promise<void> {
  const message = `"${command}" could not be started. Install ifly-ls, or say where it is.`;
  if (await vscode.window.showErrorMessage(message, "Set the path")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", "ifly.server.path");
  }
}

/** The active editor's selection, or without one its cursor. */
export function currentPlace(): Place | undefined {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !["file", "untitled"].includes(editor.document.uri.scheme)) {
    return undefined;
  }
  const plain = ({ line, character }: vscode.Position) => ({ line, character });
  const { start, end } = editor.selection;
  return { uri: editor.document.uri.toString(), range: { start: plain(start), end: plain(end) } };
}

export function selectedPlace(): Place | undefined {
  return vscode.window.activeTextEditor?.selection.isEmpty ? undefined : currentPlace();
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
