/** Search hits and exact matches, and what can be done with them. */
import * as vscode from "vscode";
import { Place, rangeOf } from "./places";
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
  cell?: number | null;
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
  const insertion = await server.execute<Place & { newText: string }>("ifly.editor.insertion", argument);
  const [replaced, newText] = [rangeOf(insertion), insertion.newText];
  if (document.version !== version || !(await editor.edit((edit) => edit.replace(replaced, newText)))) {
    throw new Error("Nothing was inserted: the document is read-only, or has just changed.");
  }
  const end = document.lineAt(replaced.start.line + newText.split("\n").length - 1).range.end;
  editor.selection = new vscode.Selection(end, end);
  editor.revealRange(new vscode.Range(replaced.start, end));
}

export async function goTo(location: Location, viewColumn?: vscode.ViewColumn): Promise<void> {
  const uri = vscode.Uri.parse(location.uri);
  if (uri.scheme === "file" && uri.path.endsWith(".ipynb")) {
    return goToCell(uri, location, viewColumn);
  }
  const start = new vscode.Position((location.matchRow ?? location.startRow) - 1, location.column ?? 0);
  const selection = new vscode.Range(start, start);
  const editor = await vscode.window.showTextDocument(uri, { preview: false, viewColumn, selection });
  editor.revealRange(selection, vscode.TextEditorRevealType.InCenter);
}

/** In a notebook's text a mark stands above each cell, and a cell's last line end is left out. */
async function goToCell(uri: vscode.Uri, location: Location, viewColumn?: vscode.ViewColumn): Promise<void> {
  const notebook = await vscode.workspace.openNotebookDocument(uri);
  let [index, line] = [0, (location.matchRow ?? location.startRow) - 2];
  for (const { document } of notebook.getCells().slice(0, -1)) {
    const rows = document.getText().replace(/\r?\n$/, "").split("\n").length;
    if (location.cell ? index + 1 === location.cell : line < rows) {
      break;
    }
    [index, line] = [index + 1, line - rows - 1];
  }
  const selections = [new vscode.NotebookRange(index, index + 1)];
  const editor = await vscode.window.showNotebookDocument(notebook, { viewColumn, selections });
  editor.revealRange(selections[0], vscode.NotebookEditorRevealType.InCenterIfOutsideViewport);
  const { document, kind } = notebook.cellAt(index);
  if (kind === vscode.NotebookCellKind.Code) {
    const start = document.validatePosition(new vscode.Position(Math.max(0, line), location.column ?? 0));
    await vscode.window.showTextDocument(document, { viewColumn: editor.viewColumn, selection: new vscode.Range(start, start) });
  }
}
