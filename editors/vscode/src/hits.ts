/** Search hits and exact matches, and what can be done with them. */
import * as vscode from "vscode";
import { Place } from "./places";
import { Server } from "./server";

/** Rows of a file. They count from 1, and in a notebook in the text of all its cells. */
export interface Location {
  uri: string;
  startRow: number;
  endRow: number;
  matchRow?: number;
  column?: number;
  cell?: number | null;
}

export interface Hit extends Location {
  repoName: string;
  filePath: string;
  language: string;
  symbol: string | null;
  code: string;
}

export interface Match {
  uri: string;
  filePath: string;
  row: number;
  range: Place["range"];
  text: string;
  symbol: string | null;
  kind?: string;
  sure?: boolean;
}

export interface HitAction extends vscode.QuickInputButton {
  /** `origin` is the editor that the user was writing in when the search began. */
  run(hit: Hit, server: Server, origin?: vscode.TextEditor): Thenable<unknown>;
}

const LANGUAGE_IDS: Record<string, string> = { tsx: "typescriptreact", shell: "shellscript", bash: "shellscript" };

export const HIT_ACTIONS: HitAction[] = [
  {
    tooltip: "Copy",
    iconPath: new vscode.ThemeIcon("copy"),
    run: (hit) => vscode.env.clipboard.writeText(hit.code),
  },
  { tooltip: "Insert at the cursor", iconPath: new vscode.ThemeIcon("insert"), run: insert },
  {
    tooltip: "Open as a new file",
    iconPath: new vscode.ThemeIcon("new-file"),
    async run(hit) {
      const wanted = LANGUAGE_IDS[hit.language] ?? hit.language;
      const language = (await vscode.languages.getLanguages()).find((id) => id === wanted);
      const document = await vscode.workspace.openTextDocument({ content: hit.code, language });
      await vscode.window.showTextDocument(document);
    },
  },
  {
    tooltip: "Open its web page",
    iconPath: new vscode.ThemeIcon("globe"),
    async run(hit, server) {
      const { url } = await server.execute<{ url: string }>("ifly.webUrl", { hit });
      await vscode.env.openExternal(vscode.Uri.parse(url));
    },
  },
];

async function insert({ code }: Hit, server: Server, origin?: vscode.TextEditor): Promise<void> {
  if (!origin) {
    throw new Error("There is no document to insert into. Put the cursor in one, then search again.");
  }
  const editor = await vscode.window.showTextDocument(origin.document.uri, { viewColumn: origin.viewColumn });
  const { document } = editor;
  const { version } = document;
  const argument = { text: document.getText(), line: editor.selection.active.line, code };
  const { range, newText } = await server.execute<Place & { newText: string }>("ifly.editor.insertion", argument);
  const replaced = new vscode.Range(range.start.line, range.start.character, range.end.line, range.end.character);
  if (document.version !== version || !(await editor.edit((edit) => edit.replace(replaced, newText)))) {
    throw new Error("Nothing was inserted: the document is read-only, or has just changed.");
  }
  const end = document.lineAt(range.start.line + newText.split("\n").length - 1).range.end;
  editor.selection = new vscode.Selection(end, end);
  editor.revealRange(new vscode.Range(replaced.start, end));
}

export async function goTo(location: Location, viewColumn?: vscode.ViewColumn): Promise<void> {
  const uri = vscode.Uri.parse(location.uri);
  if (uri.scheme === "file" && uri.path.endsWith(".ipynb")) {
    const cell = (location.cell ?? 1) - 1;
    const selections = [new vscode.NotebookRange(cell, cell + 1)];
    const notebook = await vscode.workspace.openNotebookDocument(uri);
    return (await vscode.window.showNotebookDocument(notebook, { viewColumn, selections })).revealRange(selections[0]);
  }
  const start = new vscode.Position((location.matchRow ?? location.startRow) - 1, location.column ?? 0);
  const selection = new vscode.Range(start, start);
  const editor = await vscode.window.showTextDocument(uri, { preview: false, viewColumn, selection });
  editor.revealRange(selection, vscode.TextEditorRevealType.InCenter);
}
