/** The status bar item, and the switches for suggestions in its menu. */
import * as vscode from "vscode";
import { Activity, Server } from "./server";

export class StatusBar implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("ifly", vscode.StatusBarAlignment.Right);
  private activity: Activity = { busy: false, fault: "" };
  private running = false;
  private paused = false;

  constructor(private readonly server: Server) {
    Object.assign(this.item, { name: "ifly-ls", command: "iflyLs.menu" });
    server.activity.event((activity) => {
      this.activity = activity;
      this.draw();
    });
    server.running.event((running) => {
      this.running = running;
      this.activity = { busy: false, fault: "" };
      this.draw();
      if (running && this.paused) {
        void server.execute("ifly.pause", { paused: true });
      }
    });
    this.draw();
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }

  async togglePause(): Promise<void> {
    ({ paused: this.paused } = await this.server.execute<{ paused: boolean }>("ifly.pause", { paused: !this.paused }));
    this.draw();
  }

  async toggleLanguage(): Promise<void> {
    const language = vscode.window.activeTextEditor?.document.languageId;
    if (language) {
      const others = disabledLanguages().filter((id) => id !== language);
      await change("disabledLanguages", disabledLanguages().includes(language) ? others : [...others, language]);
    }
  }

  async showMenu(): Promise<void> {
    const language = vscode.window.activeTextEditor?.document.languageId;
    const manual = completion().get("trigger") === "manual";
    const entry = (label: string, command: string, ...args: string[]) => ({
      label,
      run: () => vscode.commands.executeCommand(command, ...args),
    });
    const turn = language && disabledLanguages().includes(language) ? "on" : "off";
    const choice = await vscode.window.showQuickPick(
      [
        entry("$(search) Search code", "iflyLs.search"),
        entry("$(comment) Ask", "iflyLs.ask"),
        entry(this.paused ? "$(play) Resume suggestions" : "$(debug-pause) Pause suggestions", "iflyLs.pause"),
        ...(language ? [entry(`$(code) Turn suggestions ${turn} for ${language}`, "iflyLs.toggleLanguage")] : []),
        {
          label: manual ? "$(zap) Suggest while typing" : "$(record-keys) Suggest only when asked",
          run: () => change("trigger", manual ? "auto" : "manual"),
        },
        entry("$(eye) Show the prompt", "iflyLs.showPrompt"),
        entry("$(pulse) Show status", "iflyLs.status"),
        entry("$(refresh) Reindex", "iflyLs.reindex"),
        entry("$(gear) Settings", "workbench.action.openSettings", "@ext:ifly-ls.ifly-ls"),
      ],
      { title: "ifly-ls" },
    );
    // A click has left the focus on the item, where typing would be lost.
    await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
    await choice?.run();
  }

  private draw(): void {
    const { busy, fault } = this.activity;
    const states: [boolean, string, string][] = [
      [!this.running, "circle-slash", "The server is not running"],
      [this.paused, "debug-pause", "Suggestions are paused"],
      [busy, "loading~spin", "The model is writing"],
      [fault !== "", "warning", fault],
      [true, "check", "Ready"],
    ];
    const [, icon, tooltip] = states.find(([holds]) => holds)!;
    Object.assign(this.item, { text: `$(${icon}) ifly`, tooltip });
  }
}

const completion = () => vscode.workspace.getConfiguration("ifly.completion");
const disabledLanguages = () => completion().get<string[]>("disabledLanguages", []);

/** Changes a setting where it is set now, or a workspace's value would hide the change. */
function change(name: string, value: unknown): Thenable<void> {
  return completion().update(name, value, completion().inspect(name)?.workspaceValue === undefined);
}
