/** Draws a next edit: a small diff at its line, or a hint at the cursor. */
import * as vscode from "vscode";
import { Place, rangeOf } from "./places";

export interface Edit {
  uri: string;
  filePath: string;
  range: Place["range"];
  newText: string;
  lineText: string;
  isImport: boolean;
}

// VS Code does not say which columns are in view. So many are taken to fit side by side.
const USUAL_WIDTH = 80;

const color = (name: string) => new vscode.ThemeColor(name);

export class EditView implements vscode.Disposable {
  private readonly diff = vscode.window.createTextEditorDecorationType({
    backgroundColor: color("diffEditor.removedTextBackground"),
    textDecoration: "line-through",
    after: { backgroundColor: color("diffEditor.insertedTextBackground"), color: color("editor.foreground") },
  });
  private readonly hint = vscode.window.createTextEditorDecorationType({
    after: { color: color("editorGhostText.foreground"), margin: "0 0 0 3ch" },
  });

  dispose(): void {
    this.diff.dispose();
    this.hint.dispose();
  }

  clear(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      editor.setDecorations(this.diff, []);
      editor.setDecorations(this.hint, []);
    }
  }

  showDiff(editor: vscode.TextEditor, edit: Edit): void {
    // A decoration cannot add a row, so new lines show in this one.
    editor.setDecorations(this.diff, after(rangeOf(edit), edit.newText.replace(/(\r?\n)+/g, " ⏎ ")));
    const { end } = editor.document.lineAt(edit.range.start.line).range;
    editor.setDecorations(this.hint, after(new vscode.Range(end, end), "Tab"));
  }

  showHint(editor: vscode.TextEditor, text: string): void {
    const cursor = editor.selection.active;
    const { end } = editor.document.lineAt(cursor.line).range;
    const place = end.character > USUAL_WIDTH ? cursor : end;
    editor.setDecorations(this.hint, after(new vscode.Range(place, place), text));
  }
}

export function isIn(edit: Edit, document: vscode.TextDocument): boolean {
  return vscode.Uri.parse(edit.uri).toString() === document.uri.toString();
}

export function isRowInView(edit: Edit, editor: vscode.TextEditor): boolean {
  const { line } = edit.range.start;
  return isIn(edit, editor.document) && editor.visibleRanges.some(({ start, end }) => start.line <= line && line <= end.line);
}

/** Whether a window of the usual width would have to scroll sideways, away from the cursor. */
export function isFarAside({ range, newText }: Edit, editor: vscode.TextEditor): boolean {
  const cursor = editor.selection.active.character;
  const right = Math.max(cursor, range.end.character + newText.split("\n")[0].length);
  return right > USUAL_WIDTH && right - Math.min(cursor, range.start.character) > USUAL_WIDTH / 2;
}

/** Scrolls no more than it takes to have the whole diff in view, sideways too. */
export function reveal(edit: Edit, editor: vscode.TextEditor): void {
  const { start, end } = rangeOf(edit);
  const { Default, InCenter } = vscode.TextEditorRevealType;
  // The new text is drawn behind the range, so the character after it must show as well.
  editor.revealRange(new vscode.Range(start, end.translate(0, 1)), isRowInView(edit, editor) ? Default : InCenter);
}

function after(range: vscode.Range, text: string): vscode.DecorationOptions[] {
  return [{ range, renderOptions: { after: { contentText: text.replace(/[ \t]/g, "\u00a0") } } }];
}
