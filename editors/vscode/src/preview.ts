/**
 * The file of the active hit, as a read-only copy in a tab of its own. VS Code's own preview would
 * replace another one, and move the view and the selections of a file that is open.
 */
import * as vscode from "vscode";
import { Location } from "./hits";
import { allTabs, uriOf } from "./places";

export const PREVIEW_SCHEME = "ifly-preview";
const ROWS_ABOVE_MIDDLE = 3; // the list hides the upper half of the window

const highlight = vscode.window.createTextEditorDecorationType({
  isWholeLine: true,
  backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
});

export class Preview {
  private readonly origin = vscode.window.tabGroups.activeTabGroup;
  private readonly originTab = this.origin.tabs.findIndex((tab) => tab.isActive);
  // A web view that is covered, such as an answer, takes the keyboard from the search box.
  private readonly isAside = showsWebView(this.origin);
  private readonly column = this.isAside ? columnWithoutWebView() : this.origin.viewColumn;
  private readonly id = String(Date.now()); // VS Code would keep the text of an address that it knows
  private busy = Promise.resolve();

  /** One at a time; `isWanted` may have changed by this one's turn. */
  show(location: Location, isWanted: () => boolean): void {
    // A failure is no news here: opening the file will say why.
    this.busy = this.busy.then(() => (isWanted() ? this.open(location) : undefined)).catch(() => undefined);
  }

  close(): Promise<void> {
    const closed = this.busy.then(() => this.closeTabs());
    this.busy = closed.catch(() => undefined);
    return closed;
  }

  private async open({ uri, startRow, endRow, matchRow }: Location): Promise<void> {
    const { path } = vscode.Uri.parse(uri);
    const copy = vscode.Uri.from({ scheme: PREVIEW_SCHEME, path, query: uri, fragment: this.id });
    const options = { preview: false, preserveFocus: true, viewColumn: this.column };
    const editor = await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(copy), options);
    const middle = Math.max(0, (matchRow ?? startRow) - 1 - ROWS_ABOVE_MIDDLE);
    editor.revealRange(new vscode.Range(middle, 0, middle, 0), vscode.TextEditorRevealType.InCenter);
    editor.setDecorations(highlight, [new vscode.Range(startRow - 1, 0, endRow - 1, 0)]);
    const others = previewTabs().filter((tab) => uriOf(tab)?.toString() !== copy.toString());
    await vscode.window.tabGroups.close(others, true);
  }

  private async closeTabs(): Promise<void> {
    if (previewTabs().length) {
      await vscode.window.tabGroups.close(previewTabs(), this.isAside);
      if (this.originTab >= 0 && !this.isAside) {
        await vscode.commands.executeCommand("workbench.action.openEditorAtIndex", this.originTab);
      }
    }
  }
}

function showsWebView({ activeTab }: vscode.TabGroup): boolean {
  return activeTab?.input instanceof vscode.TabInputWebview || activeTab?.input instanceof vscode.TabInputCustom;
}

function columnWithoutWebView(): vscode.ViewColumn {
  const { all } = vscode.window.tabGroups;
  return all.find((group) => !showsWebView(group))?.viewColumn ?? all.length + 1;
}

const previewTabs = () => allTabs().filter((tab) => uriOf(tab)?.scheme === PREVIEW_SCHEME);
