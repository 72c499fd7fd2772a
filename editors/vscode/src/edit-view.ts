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
  private readonly removed = vscode.window.createTextEditorDecorationType({
    backgroundColor: color("diffEditor.removedTextBackground"),
    textDecoration: "line-through",
  });
  private readonly added = vscode.window.createTextEditorDecorationType({
    before: { backgroundColor: color("diffEditor.insertedTextBackground"), color: color("editor.foreground") },
  });
  private readonly hint = vscode.window.createTextEditorDecorationType({
    after: { color: color("editorGhostText.foreground"), margin: "0 0 0 3ch" },
  });
  private readonly kinds = [this.removed, this.added, this.hint];

  dispose(): void {
    this.kinds.forEach((kind) => kind.dispose());
  }

  clear(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      this.kinds.forEach((kind) => editor.setDecorations(kind, []));
    }
  }

  showDiff(editor: vscode.TextEditor, edit: Edit): void {
    let range = rangeOf(edit);
    let text = edit.newText.replace(/(\r?\n)+/g, " ⏎ "); // a decoration cannot add a row
    const { end } = editor.document.lineAt(range.start).range;
    // VS Code scrolls no further than a line's last character, so there the new text goes first.
    const goesFirst = range.end.isEqual(end) && end.character > 0 && end.character + text.length > USUAL_WIDTH;
    if (goesFirst && range.isEmpty) {
      range = range.with(end.translate(0, -1));
      text = editor.document.getText(range) + text;
    }
    editor.setDecorations(this.removed, [range]);
    editor.setDecorations(this.added, textAt(goesFirst ? range.start : range.end, "before", text));
    editor.setDecorations(this.hint, textAt(end, "after", "Tab"));
  }

  showHint(editor: vscode.TextEditor, text: string): void {
    const cursor = editor.selection.active;
    const { end } = editor.document.lineAt(cursor.line).range;
    const place = end.character > USUAL_WIDTH ? cursor : end;
    editor.setDecorations(this.hint, textAt(place, "after", text));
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
  // The new text is drawn beside the range, so the characters around it must show as well.
  const around = new vscode.Range(start.line, Math.max(0, start.character - 2), end.line, end.character + 1);
  editor.revealRange(around, isRowInView(edit, editor) ? Default : InCenter);
}

function textAt(place: vscode.Position, side: "before" | "after", text: string): vscode.DecorationOptions[] {
  return [{ range: new vscode.Range(place, place), renderOptions: { [side]: { contentText: text.replace(/[ \t]/g, "\u00a0") } } }];
}
