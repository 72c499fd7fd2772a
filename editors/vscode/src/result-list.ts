/** A list of results that previews the active one, and leaves all as it was if dismissed. */
import * as vscode from "vscode";
import { goTo, Hit, HIT_ACTIONS, HitAction, Location, Match } from "./hits";
import { messageOf, reporting, reworded, withoutIcons } from "./messages";
import { activeEditor, editorToWriteIn } from "./places";
import { Preview } from "./preview";
import { Server } from "./server";

export interface Item extends vscode.QuickPickItem {
  location?: Location;
  /** Finds a longer list, in which this item's place is the first new result. */
  more?: Find;
}

export interface Results {
  items: Item[];
  notices: string[];
  ready?: boolean;
  failed?: boolean;
  /** The choices of the buttons at the top, which may be why nothing is found. */
  narrowedBy?: string[];
}

type Find = (cancel: vscode.CancellationToken) => Promise<Results | undefined>;

const RETRY_MS = 1000;
const LONGEST_TEXT = 400; // more than a row of the list can show

export class ResultList {
  /** The list that has the preview. A new one takes that over, with the place where it all began. */
  private static current?: ResultList;

  readonly pick = vscode.window.createQuickPick<Item>();
  private readonly preview: Preview;
  private readonly origin?: vscode.TextEditor;
  private filling?: { done: Promise<void>; source: vscode.CancellationTokenSource };
  private retry?: NodeJS.Timeout;
  private afterwards?: () => unknown;
  private isOpen = true;

  /** `narrows`: what is typed filters the items, and is no question to the server. */
  constructor(
    server: Server,
    title: string,
    private readonly narrows = true,
  ) {
    const { pick } = this;
    const earlier = ResultList.current;
    ResultList.current = this;
    this.preview = earlier?.preview ?? new Preview();
    this.origin = activeEditor() ?? earlier?.origin ?? editorToWriteIn();
    Object.assign(pick, { title, ignoreFocusOut: true, sortByLabel: false });
    pick.onDidChangeActive(([item]) => {
      if (item?.location) {
        this.preview.show(item.location, () => this.isOpen && item === pick.activeItems[0]);
      }
    });
    pick.onDidAccept(() => this.accept());
    pick.onDidTriggerItemButton(({ item, button }) =>
      this.closeAnd(() => (button as HitAction).run(item.location as Hit, server, this.origin)),
    );
    pick.onDidHide(() =>
      reporting(async () => {
        this.isOpen = false;
        this.stopFilling();
        pick.dispose();
        if (ResultList.current === this) {
          await this.preview.close();
        }
        if (ResultList.current === this) {
          ResultList.current = undefined;
        }
        await this.afterwards?.();
      }),
    );
  }

  closeAnd(action: () => unknown): void {
    this.afterwards = action;
    this.pick.hide();
  }

  /** Replaces the items, and cancels the search that was to fill them before. */
  fill(find: Find, active = 0, pause = RETRY_MS): void {
    this.stopFilling();
    const source = new vscode.CancellationTokenSource();
    this.pick.busy = true;
    const done = find(source.token)
      .catch((error): Results => ({ items: [], notices: [messageOf(error)], failed: true }))
      .then((results) => {
        if (!source.token.isCancellationRequested) {
          const items = results ? listed(results, this.narrows) : [];
          Object.assign(this.pick, { items, busy: false }, active ? { activeItems: items.slice(active, active + 1) } : {});
          this.filling = undefined;
          // What a notice says, such as that indexing goes on, may soon be over; or it may stay.
          if (results?.ready === false || (results?.notices.length && !results.items.length && !results.failed)) {
            const chosen = () => Math.max(this.pick.items.indexOf(this.pick.activeItems[0]), 0);
            this.retry = setTimeout(() => this.fill(find, chosen(), results.ready ? 2 * pause : pause), pause);
          }
        }
      });
    this.filling = { done, source };
  }

  private stopFilling(): void {
    clearTimeout(this.retry);
    this.filling?.source.cancel();
  }

  /** Enter may come before the results of what was typed; it then means the first of those. */
  private async accept(): Promise<void> {
    while (this.isOpen && this.filling) {
      await this.filling.done;
    }
    const { items, activeItems } = this.pick;
    const item = activeItems.find((item) => items.includes(item)) ?? items.find(isRow);
    const location = item?.location;
    if (this.isOpen && item?.more) {
      this.fill(item.more, items.indexOf(item));
    } else if (this.isOpen && location) {
      this.closeAnd(() => goTo(location));
    }
  }
}

const isRow = ({ kind }: Item) => kind !== vscode.QuickPickItemKind.Separator;

function listed({ items, notices, ready, narrowedBy = [] }: Results, narrows: boolean): Item[] {
  const nothing = narrowedBy.length ? `Nothing found with: ${narrowedBy.join(", ")}. The buttons above change that.` : "Nothing found.";
  const notes = ready && !items.length ? [nothing, ...notices] : notices;
  return [
    ...items.map((item) => ({ alwaysShow: !narrows, ...item })),
    ...notes.map((note) => ({ label: `$(info) ${withoutIcons(reworded(note))}`, alwaysShow: true })),
  ];
}

const oneLine = (text: string) => withoutIcons(text.slice(0, LONGEST_TEXT).replace(/\s+/g, " ").trim());

/** With several folders, a path alone does not say where a file is. */
function folderOf(uri: string): string | undefined {
  const hasSeveral = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  return hasSeveral ? vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(uri))?.name : undefined;
}

const joined = (...parts: (string | null | undefined)[]) => withoutIcons(parts.filter(Boolean).join(" · "));

const placeOf = (path: string, row: number, cell?: number | null) => (cell ? `${path}, cell ${cell}` : `${path}:${row}`);

export function hitItem(hit: Hit): Item {
  const place = placeOf(hit.filePath, hit.startRow, hit.cell);
  const fromMatch = hit.code.split("\n").slice((hit.matchRow ?? hit.startRow) - hit.startRow);
  return {
    location: hit,
    label: withoutIcons(hit.symbol || hit.filePath.split("/").pop()!),
    description: joined(hit.uri.startsWith("ifly:") ? hit.repoName : folderOf(hit.uri), place),
    detail: oneLine(fromMatch.join(" ")),
    buttons: HIT_ACTIONS,
  };
}

export function matchItem({ uri, filePath, row, range, text, symbol, kind, cell }: Match): Item {
  return {
    location: { uri, startRow: row, endRow: row, column: range.start.character, cell },
    label: oneLine(text),
    description: joined(folderOf(uri), placeOf(filePath, row, cell), symbol, kind === "other" ? "" : kind),
  };
}
