/**
 * When the next edit is asked for, and what Tab and Escape do to it.
 *
 * The first Tab or Escape begins a series, which typing or moving the cursor ends. In a series the
 * next offer is asked for at once, and Tab stays ours between two offers, so that it never indents.
 */
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { Edit, EditView, isFarAside, isIn, isRowInView, reveal } from "./edit-view";
import { activeEditor, currentPlace, rangeOf } from "./places";
import { Server } from "./server";

const PAUSE_MS = 400; // of no typing, before an edit is asked for
const GLIMPSE_MS = 50; // for which a diff is on screen, at the least, before it is applied
const OVERRUN_MS = 1000; // after a series, in which a Tab is one too many

export class NextEdit implements vscode.Disposable {
  private offer?: Edit;
  private offeredFor?: string; // the text of the active document
  private shownSince?: number; // when the offer's diff was brought into view
  private isSeries = false;
  private isAccepting = false;
  private asking?: Promise<void>; // for the next offer of a series
  private waitingTabs = 0;
  private pressing = Promise.resolve();
  private turn = 0; // an answer to an earlier turn is dropped
  private timer?: NodeJS.Timeout;

  private readonly view = new EditView();
  private readonly owned = [
    this.view,
    vscode.commands.registerCommand("iflyLs.nextEdit.accept", () => this.pressTab()),
    vscode.commands.registerCommand("iflyLs.nextEdit.dismiss", () => this.dismiss()),
    vscode.workspace.onDidChangeTextDocument((change) => this.changed(change)),
    vscode.window.onDidChangeActiveTextEditor(() => this.draw()),
    vscode.window.onDidChangeTextEditorSelection(({ kind }) => this.moved(kind)),
    vscode.window.onDidChangeTextEditorVisibleRanges(() => this.offer && this.draw()),
  ];

  constructor(private readonly server: Server) {
    this.owned.push(server.changed.event(() => this.stop())); // paused, or with new settings
  }

  dispose(): void {
    this.stop();
    vscode.Disposable.from(...this.owned).dispose();
  }

  /** Whether a series has the next Tab, which grey text would take from it. */
  async wantsTab(): Promise<boolean> {
    await this.asking;
    return this.isSeries && (this.offer !== undefined || this.waitingTabs > 0);
  }

  private changed({ document, contentChanges, reason }: vscode.TextDocumentChangeEvent): void {
    const isActive = document === activeEditor()?.document;
    if (!contentChanges.length || !(isActive || (this.offer && isIn(this.offer, document)))) {
      return;
    }
    if (isActive && this.offer && document.getText() === this.offeredFor) {
      return; // a Tab in the menu has completed a word that was whole; the next Tab is for the offer
    }
    if (isActive && this.isSeries && (this.isAccepting || reason === vscode.TextDocumentChangeReason.Undo)) {
      return this.goOn();
    }
    this.stop();
    if (isActive) {
      this.timer = setTimeout(() => void this.request(this.turn), PAUSE_MS);
    }
  }

  private moved(kind?: vscode.TextEditorSelectionChangeKind): void {
    const { Keyboard, Mouse } = vscode.TextEditorSelectionChangeKind;
    if (this.offer || this.isSeries) {
      if (kind === Keyboard || kind === Mouse) {
        [this.isSeries, this.waitingTabs] = [false, 0];
      }
      this.draw();
    }
  }

  private async request(turn: number): Promise<void> {
    const place = currentPlace();
    const argument = { uri: place?.uri, position: place?.range.end };
    // Nobody asked for this, so a failure is no news; the status bar tells if the server is down.
    const result = place && (await this.server.execute<{ edits: Edit[] }>("ifly.nextEdit", argument).catch(() => undefined));
    if (turn === this.turn) {
      [this.offer, this.asking] = [result?.edits[0], undefined];
      this.offeredFor = this.offer && activeEditor()?.document.getText();
      this.endSoon();
      this.draw();
    }
  }

  /** Asks for the series' next offer, once the server has heard of the last one's fate. */
  private goOn(heard: Promise<unknown> = sleep(0)): void {
    this.forget();
    const { turn } = this;
    this.asking = heard.catch(() => undefined).then(() => this.request(turn));
    this.draw();
  }

  private endSoon(): void {
    if (this.isSeries && !this.offer) {
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.stop(), OVERRUN_MS);
    }
  }

  private forget(): void {
    clearTimeout(this.timer);
    this.turn++;
    this.offer = this.offeredFor = this.shownSince = this.asking = undefined;
  }

  private stop(): void {
    const isDrawn = this.offer || this.isSeries;
    this.forget();
    [this.isSeries, this.waitingTabs] = [false, 0];
    if (isDrawn) {
      this.draw();
    }
  }

  private draw(): void {
    this.view.clear();
    const [editor, offer] = [activeEditor(), this.offer];
    const hasTab = editor && this.isTabFree(editor) && (offer ? !isStale(offer, editor.document) : this.isSeries);
    void vscode.commands.executeCommand("setContext", "iflyLs.nextEditVisible", Boolean(hasTab));
    if (!hasTab || this.asking) {
      return;
    }
    if (!offer) {
      this.view.showHint(editor, "No more edits");
    } else if (this.isInSight(offer, editor)) {
      this.view.showDiff(editor, offer);
      if (this.shownSince === undefined) {
        this.shownSince = Date.now();
        reveal(offer, editor);
      }
    } else {
      const where = isIn(offer, editor.document) ? "line " : `${offer.filePath}:`;
      this.view.showHint(editor, `Tab: next edit at ${where}${offer.range.start.line + 1}`);
    }
  }

  /** Presses take their turns, each with an offer of its own. */
  private pressTab(): Promise<unknown> | Thenable<unknown> {
    const editor = activeEditor();
    if (!editor || (this.offer ? isStale(this.offer, editor.document) : !this.isSeries)) {
      return vscode.commands.executeCommand("tab"); // a key has overtaken the end of the offer
    }
    this.isSeries = true;
    this.waitingTabs++;
    const press = this.pressing.then(() => this.step());
    this.pressing = press.catch(() => this.stop());
    return press;
  }

  private async step(): Promise<void> {
    while (this.asking) {
      await this.asking;
    }
    const offer = this.offer;
    await sleep(Math.max(0, (this.shownSince ?? 0) + GLIMPSE_MS - Date.now()));
    const editor = activeEditor();
    if (!this.waitingTabs) {
      return;
    }
    this.waitingTabs--;
    if (!editor || !offer || offer !== this.offer) {
      this.endSoon();
    } else if (this.shownSince !== undefined && isRowInView(offer, editor)) {
      await this.apply(offer, editor);
    } else {
      await this.goTo(offer, editor);
    }
  }

  /** For an import only the view moves, so that the cursor is still where the person writes. */
  private async goTo(offer: Edit, editor: vscode.TextEditor): Promise<void> {
    const { start } = rangeOf(offer);
    if (!(offer.isImport && isIn(offer, editor.document))) {
      editor = await vscode.window.showTextDocument(vscode.Uri.parse(offer.uri), { selection: new vscode.Range(start, start) });
    }
    this.shownSince = undefined;
    this.waitingTabs = 0; // they were pressed before this place could be seen
    reveal(offer, editor);
    this.draw();
  }

  private async apply(offer: Edit, editor: vscode.TextEditor): Promise<void> {
    const range = rangeOf(offer);
    if (isStale(offer, editor.document)) {
      return this.stop();
    }
    if (!offer.isImport) {
      // Before the edit, which carries it along: an undo then comes back to this line.
      editor.selection = new vscode.Selection(range.end, range.end);
    }
    this.isAccepting = true;
    try {
      // VS Code refuses the edit if the document has changed meanwhile.
      await editor.edit((builder) => {
        builder.delete(range);
        builder.insert(range.end, offer.newText);
      });
    } finally {
      this.isAccepting = false;
    }
    if (offer.isImport) {
      revealCursor(editor);
    }
  }

  private dismiss(): void {
    const [editor, edit] = [activeEditor(), this.offer];
    if (!editor || !edit) {
      return this.stop();
    }
    [this.isSeries, this.waitingTabs] = [true, 0];
    this.goOn(this.server.execute("ifly.dismissEdit", { edit }));
    if (edit.isImport) {
      revealCursor(editor);
    }
  }

  /** A series may scroll sideways to its next offer; the first one must not take the view away. */
  private isInSight(offer: Edit, editor: vscode.TextEditor): boolean {
    return isRowInView(offer, editor) && (this.isSeries || this.shownSince !== undefined || !isFarAside(offer, editor));
  }

  /** Where only white space precedes the cursor, Tab indents, unless a series has led there. */
  private isTabFree({ document, selection, selections }: vscode.TextEditor): boolean {
    const { line, character } = selection.active;
    const isIndenting = character <= document.lineAt(line).firstNonWhitespaceCharacterIndex;
    return selections.length === 1 && selection.isEmpty && (this.isSeries || !isIndenting);
  }
}

function isStale(edit: Edit, document: vscode.TextDocument): boolean {
  const { line } = edit.range.start;
  return isIn(edit, document) && (line >= document.lineCount || document.lineAt(line).text !== edit.lineText);
}

function revealCursor(editor: vscode.TextEditor): void {
  editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
}
