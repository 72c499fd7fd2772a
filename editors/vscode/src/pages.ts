/** Read-only documents: prompts, status, answers, and the files of added repositories. */
import * as vscode from "vscode";
import { currentPlace, messageOf, selectedPlace, Server } from "./server";

interface Status {
  ready: boolean;
  files: number;
  chunks: number;
  skipped: { filePath: string; reason: string }[];
  model: { name: string } | null;
}

export class Pages implements vscode.TextDocumentContentProvider {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  private readonly texts = new Map<string, string>();
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {}

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    if (uri.scheme === "ifly") {
      return (await this.server.execute<{ text: string }>("ifly.read", { uri: uri.toString() })).text;
    }
    return this.texts.get(uri.path) ?? "";
  }

  async showPrompt(): Promise<void> {
    const place = currentPlace();
    if (!place) {
      throw new Error("Put the cursor in a file first.");
    }
    const argument = { uri: place.uri, position: place.range.end };
    const { prompt } = await this.server.execute<{ prompt: string }>("ifly.context", argument);
    const options = { viewColumn: vscode.ViewColumn.Beside };
    await vscode.window.showTextDocument(this.write("Prompt.txt", prompt), options);
  }

  async showStatus(): Promise<void> {
    const status = await this.server.execute<Status>("ifly.status");
    const health = await this.server.execute<{ provider: string; faults: string[] }>("ifly.editor.health");
    const lines = [
      `${status.ready ? "Ready" : "Indexing"}: ${status.files} files, ${status.chunks} chunks`,
      status.model?.name ? `Embedding model: ${status.model.name}` : "No embedding model: keywords only",
      `Suggestions: ${health.provider}`,
      ...health.faults,
      ...status.skipped.map(({ filePath, reason }) => `Skipped ${filePath}: ${reason}`),
    ];
    await vscode.window.showTextDocument(this.write("Status.txt", lines.join("\n")));
  }

  async ask(): Promise<void> {
    const place = selectedPlace();
    const title = place ? "Ask about the selection" : "Ask about the project";
    const question = await vscode.window.showInputBox({ title, ignoreFocusOut: true });
    if (!question?.trim()) {
      return;
    }
    const token = `ask-${Date.now()}`;
    const show = (markdown: string) => this.write("Answer.md", `# ${question}\n\n${markdown}`);
    let text = "";
    const listening = this.server.streamed.event((piece) => piece.token === token && show((text += piece.text)));
    await vscode.commands.executeCommand("markdown.showPreviewToSide", show("…"));
    const progress = { location: vscode.ProgressLocation.Notification, title: question, cancellable: true };
    await vscode.window.withProgress(progress, (_, cancel) =>
      this.server
        .execute<{ markdown: string }>("ifly.ask", { question, ...place }, cancel, token)
        .then(({ markdown }) => show(markdown), (error) => show(`${text}\n\n${messageOf(error)}`))
        .finally(() => listening.dispose()),
    );
  }

  private write(name: string, text: string): vscode.Uri {
    const uri = vscode.Uri.from({ scheme: "ifly-page", path: `/${name}` });
    this.texts.set(uri.path, text);
    this.changed.fire(uri);
    return uri;
  }
}
