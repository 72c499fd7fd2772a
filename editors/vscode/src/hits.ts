/** What can be done with a search hit. */
import * as vscode from "vscode";
import { Server } from "./server";

export interface Hit {
  uri: string;
  repoName: string;
  filePath: string;
  language: string;
  symbol: string | null;
  startRow: number;
  endRow: number;
  code: string;
}

export interface HitAction extends vscode.QuickInputButton {
  run(hit: Hit, server: Server): Thenable<unknown>;
}

const LANGUAGE_IDS: Record<string, string> = { tsx: "typescriptreact" };

export const HIT_ACTIONS: HitAction[] = [
  {
    tooltip: "Copy",
    iconPath: new vscode.ThemeIcon("copy"),
    run: (hit) => vscode.env.clipboard.writeText(hit.code),
  },
  {
    tooltip: "Insert at the cursor",
    iconPath: new vscode.ThemeIcon("insert"),
    async run(hit) {
      const editor = vscode.window.activeTextEditor;
      if (!(await editor?.edit((edit) => edit.insert(editor.selection.active, hit.code)))) {
        throw new Error("Open a file to insert the code into.");
      }
    },
  },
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

export function rowsOf(hit: Hit): vscode.Range {
  return new vscode.Range(hit.startRow - 1, 0, hit.endRow - 1, 0);
}

export async function reveal(hit: Hit, preview: boolean): Promise<vscode.TextEditor> {
  const { start } = rowsOf(hit);
  const editor = await vscode.window.showTextDocument(vscode.Uri.parse(hit.uri), {
    preview,
    preserveFocus: preview,
    selection: preview ? undefined : new vscode.Range(start, start),
  });
  // The list hides the upper half of the window, so a preview starts below the middle.
  const middle = new vscode.Position(Math.max(0, start.line - (preview ? 3 : 0)), 0);
  editor.revealRange(new vscode.Range(middle, middle), vscode.TextEditorRevealType.InCenter);
  return editor;
}
