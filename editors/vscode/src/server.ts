/** Starting ifly-ls, and calling its commands. */
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as vscode from "vscode";
import {
  ClientCapabilities,
  CloseAction,
  DidChangeConfigurationNotification,
  DidSaveTextDocumentNotification,
  ErrorAction,
  LanguageClient,
  MessageType,
  Middleware,
  RevealOutputChannelOn,
  ShowMessageNotification,
  State,
  StaticFeature,
} from "vscode-languageclient/node";
import { notify, reworded } from "./messages";
import { SERVED_SCHEMES } from "./places";
import { keysOf, serverSettings, Settings } from "./settings";

export interface Activity {
  busy: boolean;
  fault: string;
}

const PROGRAM = "ifly-ls";
const PAUSED = "paused";
// More crashes than this within the time mean that starting again will not help.
const MOST_CRASHES = 4;
const CRASH_WINDOW_MS = 3 * 60_000;

/** Its raw errors go to the log alone; `Server` tells the user what they mean. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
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
  /** Fires when the server starts or stops, is paused, or has new settings. */
  readonly changed = new vscode.EventEmitter<void>();
  /** Why the server is not running, once that is known. */
  failure = "";
  readonly log = vscode.window.createOutputChannel("ifly-ls", { log: true });
  /** Stands between VS Code and the server's suggestions. */
  suggest: Middleware["provideInlineCompletionItems"];
  private client?: LanguageClient;
  private startedWith: Settings = {};
  private starting = Promise.resolve();

  constructor(private readonly memory: vscode.Memento) {}

  get running(): boolean {
    return this.client?.state === State.Running;
  }

  get paused(): boolean {
    return this.memory.get(PAUSED, false);
  }

  async pause(paused: boolean): Promise<void> {
    await this.memory.update(PAUSED, paused);
    this.changed.fire();
    await this.execute("ifly.pause", { paused });
  }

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
    if (!this.client || this.failure) {
      throw new Error(this.failure || "The server is restarting; try again in a moment.");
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
    this.changed.fire();
  }

  private async start(): Promise<void> {
    const command = program();
    let hasRun = false;
    let crashes: number[] = [];
    const client: LanguageClient = new QuietClient(
      "ifly",
      "ifly-ls",
      // Windows looks for programs in the current folder first, so that is not the project's.
      { command, args: ["--stdio"], options: { cwd: __dirname } },
      {
        documentSelector: SERVED_SCHEMES.map((scheme) => ({ scheme })),
        initializationOptions: () => (this.startedWith = serverSettings()),
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationFailedHandler: () => false,
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          closed: () => {
            crashes = [...crashes.filter((time) => Date.now() - time < CRASH_WINDOW_MS), Date.now()];
            const givesUp = crashes.length > MOST_CRASHES;
            if (givesUp) {
              this.fail("The server keeps crashing. Its log may say why.", {});
            }
            return { action: hasRun && !givesUp ? CloseAction.Restart : CloseAction.DoNotRestart, handled: true };
          },
        },
        middleware: {
          provideInlineCompletionItems: this.suggest,
          // VS Code keeps a file's text after its tab has closed and the file is gone. A new server
          // would take that for a draft, unless it is told that nothing in it is unsaved.
          didOpen: async (document, next) => {
            await next(document);
            if (document.uri.scheme === "file" && !document.isDirty && !existsSync(document.uri.fsPath)) {
              const saved = client.code2ProtocolConverter.asSaveTextDocumentParams(document);
              await client.sendNotification(DidSaveTextDocumentNotification.type, saved);
            }
          },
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
    client.onNotification(ShowMessageNotification.type, ({ type, message }) =>
      notify(type === MessageType.Error ? "error" : type === MessageType.Warning ? "warning" : "information", reworded(message)),
    );
    client.onDidChangeState(({ newState }) => {
      hasRun ||= newState === State.Running;
      this.activity.fire({ busy: false, fault: "" });
      this.changed.fire();
      if (newState === State.Running && this.paused) {
        this.execute("ifly.pause", { paused: true }).catch(() => undefined); // it has stopped again
      }
    });
    this.client = client;
    this.failure = "";
    try {
      await client.start();
    } catch (error) {
      const cause = /ENOENT|EACCES/.test(String(error))
        ? `The program "${command}" was not found. Install ifly-ls, or say where it is.`
        : `The program "${command}" ended as it started. Its log may say why.`;
      this.fail(cause, { "Set the path": askForPath });
    }
  }

  private fail(cause: string, remedies: Record<string, () => unknown>): void {
    this.failure = cause;
    this.changed.fire();
    notify("error", cause, { ...remedies, Restart: () => this.restart(), "Show the log": () => this.log.show() });
  }
}

/** The one that the user has set; else the one that scripts/install-vscode found; else that on PATH. */
function program(): string {
  const setting = vscode.workspace.getConfiguration("ifly").get<string>("server.path") || PROGRAM;
  const note = join(__dirname, "program.txt");
  const installed = setting === PROGRAM && existsSync(note) ? readFileSync(note, "utf8").trim() : "";
  return existsSync(installed) ? installed : setting.replace(/^~(?=[\\/])/, homedir);
}

async function askForPath(): Promise<void> {
  const configuration = vscode.workspace.getConfiguration("ifly");
  const path = await vscode.window.showInputBox({
    title: "The ifly-ls program",
    prompt: "Its full path, as `which ifly-ls` prints it.",
    value: configuration.get("server.path"),
    ignoreFocusOut: true,
  });
  if (path?.trim()) {
    await configuration.update("server.path", path.trim(), vscode.ConfigurationTarget.Global);
  }
}
