/** Where the user is, and where they last wrote. */
import * as vscode from "vscode";

export interface Place {
  uri: string;
  range: { start: { line: number; character: number }; end: { line: number; character: number } };
}

export function rangeOf({ range: { start, end } }: Pick<Place, "range">): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export const SERVED_SCHEMES = ["file", "untitled", "vscode-notebook-cell"];

export const isServed = (document: vscode.TextDocument) => SERVED_SCHEMES.includes(document.uri.scheme);

export function activeEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && isServed(editor.document) ? editor : undefined;
}

/** The active editor's selection, or without one its cursor. */
export function currentPlace(): Place | undefined {
  const editor = activeEditor();
  if (!editor) {
    return undefined;
  }
  const plain = ({ line, character }: vscode.Position) => ({ line, character });
  const { start, end } = editor.selection;
  return { uri: editor.document.uri.toString(), range: { start: plain(start), end: plain(end) } };
}

export function selectedPlace(): Place | undefined {
  return activeEditor()?.selection.isEmpty ? undefined : currentPlace();
}

export const allTabs = () => vscode.window.tabGroups.all.flatMap((group) => group.tabs);

export const uriOf = (tab: vscode.Tab) => (tab.input as { uri?: vscode.Uri } | undefined)?.uri;

let lastEdited: vscode.TextEditor | undefined;

export function followEdits(): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(({ document }) => {
    // A file that is reloaded from the disk changes too, but does not become dirty.
    if (document.isDirty && document === activeEditor()?.document) {
      lastEdited = activeEditor();
    }
  });
}

/** The active editor; with another kind of tab in front, the one last edited, if it is still open. */
export function editorToWriteIn(): vscode.TextEditor | undefined {
  const path = lastEdited?.document.uri.path; // a cell has the path of its notebook
  const isOpen = path && allTabs().some((tab) => uriOf(tab)?.path === path);
  return activeEditor() ?? (isOpen ? lastEdited : undefined);
}
