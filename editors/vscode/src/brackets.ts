/** Closes what a suggestion has left open, as typing it would have. */
import * as vscode from "vscode";

const CLOSER: Record<string, string> = { "(": ")", "[": "]", "{": "}", '"': '"', "'": "'", "`": "`" };
const TOKEN = /\\.|"""|'''|\/\/|#\s|[()[\]{}"'`\n]/g;
const BEFORE_STRING = /(?:[\s([{,=:+]|\b[bfruBFRU]{1,2})$/; // elsewhere a quote is an apostrophe, or a string's end
const CLOSES_BEFORE = /^$|^[\s;:.,=}\])>]/; // VS Code's own rule
const LONE_APOSTROPHES = ["rust", "ocaml", "haskell", "clojure", "markdown", "plaintext"];

const isQuote = (mark?: string) => mark !== undefined && CLOSER[mark] === mark;

/** The offsets of the brackets, and at most one quote, that are still open at the text's end. */
function openers(text: string, language: string): number[] {
  const open: number[] = [];
  let isComment = false;
  for (const { 0: mark, index } of text.matchAll(TOKEN)) {
    const last = text[open[open.length - 1]];
    if (mark === "\n") {
      isComment = false;
      open.length -= isQuote(last) && last !== "`" ? 1 : 0;
    } else if (mark === CLOSER[last]) {
      open.pop();
    } else if (isQuote(last)) {
      continue;
    } else if (mark === "//" || mark[0] === "#") {
      isComment = true;
    } else if (isQuote(mark)) {
      const isApostrophe = mark === "'" && LONE_APOSTROPHES.includes(language);
      if (!isComment && !isApostrophe && BEFORE_STRING.test(text.slice(Math.max(0, index - 3), index))) {
        open.push(index);
      }
    } else if (mark in CLOSER) {
      open.push(index);
    }
  }
  return open;
}

/** `accepted` has just been inserted before the cursor. It all stays one step to undo. */
export async function closeBrackets(accepted: string): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selections.length > 1) {
    return;
  }
  const { document, selection } = editor;
  const cursor = selection.active;
  const firstLine = Math.max(0, cursor.line - accepted.split("\n").length + 1);
  const text = document.getText(new vscode.Range(firstLine, 0, cursor.line, cursor.character)).replaceAll("\r", "");
  const start = text.length - accepted.length;
  if (!text.endsWith(accepted) || !CLOSES_BEFORE.test(document.lineAt(cursor).text.slice(cursor.character))) {
    return;
  }
  const settings = vscode.workspace.getConfiguration("editor", document);
  const isWanted = (at: number) => settings.get(isQuote(text[at]) ? "autoClosingQuotes" : "autoClosingBrackets") !== "never";
  const open = openers(text, document.languageId).filter((at) => at >= start && isWanted(at));
  const lineStart = text.lastIndexOf("\n") + 1;
  const sameUndo = { undoStopBefore: false, undoStopAfter: false };

  const below = open.filter((at) => at < lineStart).map((at) => closerBelow(text, at));
  if (below.length && (await editor.edit((edit) => edit.insert(cursor, below.reverse().join("")), sameUndo))) {
    editor.selection = selection;
  }
  // VS Code lets a typed closer pass over only the last one of a snippet. So the first snippet
  // brings all the closers, and each further one writes an inner pair again.
  const here = open.filter((at) => at >= lineStart);
  let { version } = document;
  for (const [number, at] of here.entries()) {
    const closers = here.slice(number).map((each) => CLOSER[text[each]]);
    const stop = closers.length === 1 ? 0 : 1; // reaching the final stop, $0, ends the step to undo
    const snippet = new vscode.SnippetString().appendText(text.slice(at)).appendTabstop(stop).appendText(closers.reverse().join(""));
    const range = new vscode.Range(cursor.with({ character: at - lineStart }), cursor.translate(0, number ? closers.length : 0));
    if (!(await editor.insertSnippet(snippet, range, sameUndo)) || document.version !== ++version) {
      return; // a key has come between
    }
  }
}

/** A bracket that ends its line is closed on a line of its own, as Enter between the two leaves it. */
function closerBelow(text: string, at: number): string {
  const margin = /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", at) + 1))![0];
  return (text[at + 1] === "\n" ? `\n${margin}` : "") + CLOSER[text[at]];
}
