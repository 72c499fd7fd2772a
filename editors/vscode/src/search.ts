/** The search box: hits as you type, a preview of the active one, and filters. */
import * as vscode from "vscode";
import { Hit, HIT_ACTIONS, HitAction, reveal, rowsOf } from "./hits";
import { listRepositories } from "./repositories";
import { messageOf, Place, selectedPlace, Server } from "./server";

interface Results {
  content: Hit[];
  notices: string[];
}

interface Item extends vscode.QuickPickItem {
  hit?: Hit;
}

interface Choice extends vscode.QuickPickItem {
  id: string;
}

interface Filter extends vscode.QuickInputButton {
  chosen: Choice[];
  choices(server: Server): Promise<Choice[]>;
}

const PAGE = 30;
const TYPING_PAUSE_MS = 120;
const highlight = vscode.window.createTextEditorDecorationType({
  isWholeLine: true,
  backgroundColor: new vscode.ThemeColor("editor.rangeHighlightBackground"),
});

const languages: Filter = {
  tooltip: "Filter by language",
  iconPath: new vscode.ThemeIcon("code"),
  chosen: [],
  async choices(server) {
    const { list } = await server.execute<{ list: string[] }>("ifly.languages");
    return list.map((name) => ({ id: name, label: name }));
  },
};

const repositories: Filter = {
  tooltip: "Filter by repository",
  iconPath: new vscode.ThemeIcon("repo"),
  chosen: [],
  async choices(server) {
    const added = await listRepositories(server);
    return [
      { id: ".", label: "This workspace" },
      ...added.map(({ id, name, repoUrl }) => ({ id, label: name, description: repoUrl })),
    ];
  },
};

/** A list of hits that previews the active one, and goes back to where it began if dismissed. */
class HitList {
  readonly pick = vscode.window.createQuickPick<Item>();
  private readonly origin = vscode.window.activeTextEditor;
  private readonly originView = this.origin?.visibleRanges[0];
  private previewing = Promise.resolve();
  private afterwards = (): Thenable<unknown> => this.goBack();

  constructor(server: Server, title: string) {
    const { pick } = this;
    Object.assign(pick, { title, ignoreFocusOut: true, sortByLabel: false });
    pick.onDidChangeActive(([item]) => {
      this.previewing = this.previewing.then(() => this.preview(item));
    });
    pick.onDidAccept(() => {
      const hit = pick.activeItems[0]?.hit;
      if (hit) {
        this.afterwards = () => reveal(hit, false);
        pick.hide();
      }
    });
    pick.onDidTriggerItemButton(({ item, button }) =>
      this.closeAnd(() => (button as HitAction).run(item.hit!, server)),
    );
    pick.onDidHide(async () => {
      pick.dispose();
      await this.previewing;
      vscode.window.visibleTextEditors.forEach((editor) => editor.setDecorations(highlight, []));
      this.afterwards().then(undefined, (error) => vscode.window.showErrorMessage(messageOf(error)));
    });
  }

  closeAnd(action: () => Thenable<unknown>): void {
    this.afterwards = () => this.goBack().then(action);
    this.pick.hide();
  }

  async fill(coming: Promise<Results>, cancel?: vscode.CancellationToken): Promise<void> {
    this.pick.busy = true;
    const { content, notices } = await coming.catch((error) => ({ content: [], notices: [messageOf(error)] }));
    if (!cancel?.isCancellationRequested) {
      const notes = content.length || notices.length ? notices : ["Nothing found."];
      this.pick.items = [...content.map(itemFor), ...notes.map((note) => ({ label: `$(info) ${note}`, alwaysShow: true }))];
      this.pick.busy = false;
    }
  }

  private async preview(item?: Item): Promise<void> {
    if (item?.hit && item === this.pick.activeItems[0]) {
      const editor = await reveal(item.hit, true).catch(() => undefined);
      editor?.setDecorations(highlight, [rowsOf(item.hit)]);
    }
  }

  private async goBack(): Promise<void> {
    if (this.origin) {
      const { document, viewColumn, selection } = this.origin;
      const editor = await vscode.window.showTextDocument(document.uri, { viewColumn, selection });
      editor.revealRange(this.originView ?? selection, vscode.TextEditorRevealType.Default);
    }
  }
}

function itemFor(hit: Hit): Item {
  const repository = hit.uri.startsWith("ifly:") ? `${hit.repoName} · ` : "";
  return {
    hit,
    label: hit.symbol || hit.filePath.split("/").pop()!,
    description: `${repository}${hit.filePath}:${hit.startRow}`,
    detail: hit.code.slice(0, 400).replace(/\s+/g, " ").trim(),
    buttons: HIT_ACTIONS,
    alwaysShow: true, // a hit need not hold the query's letters
  };
}

export function search(server: Server, query = ""): void {
  const filters = [languages, repositories];
  const chosen = filters.flatMap((filter) => filter.chosen.map(({ label }) => label));
  const list = new HitList(server, ["Search code", ...chosen].join(" · "));
  const { pick } = list;
  let latest = new vscode.CancellationTokenSource();

  async function update(text: string): Promise<void> {
    latest.cancel();
    const { token } = (latest = new vscode.CancellationTokenSource());
    await new Promise((resume) => setTimeout(resume, TYPING_PAUSE_MS));
    if (!text.trim()) {
      Object.assign(pick, { items: [], busy: false });
    } else if (!token.isCancellationRequested) {
      const ids = (filter: Filter) => filter.chosen.map(({ id }) => id);
      const argument = { query: text, pageSize: PAGE, languages: ids(languages), repoIds: ids(repositories) };
      await list.fill(server.execute("ifly.search", argument, token), token);
    }
  }

  Object.assign(pick, { placeholder: "Describe the code, or give its name", buttons: filters, value: query });
  pick.onDidChangeValue(update);
  pick.onDidTriggerButton((button) => {
    const typed = pick.value;
    list.closeAnd(() => choose(button as Filter, server).then(() => search(server, typed)));
  });
  pick.show(); // last: a value set after this would wipe what a quick user has typed
  void update(query);
}

async function choose(filter: Filter, server: Server): Promise<void> {
  const choices = (await filter.choices(server)).map((choice) => ({
    ...choice,
    picked: filter.chosen.some(({ id }) => id === choice.id),
  }));
  const options = { title: filter.tooltip, canPickMany: true as const };
  filter.chosen = (await vscode.window.showQuickPick(choices, options)) ?? filter.chosen;
}

export async function similar(server: Server, given?: Place): Promise<void> {
  const place = given?.range ? given : selectedPlace();
  if (!place) {
    throw new Error("Select the code to find the like of.");
  }
  const argument = { uri: place.uri, range: place.range, pageSize: PAGE };
  const list = new HitList(server, "Similar code");
  list.pick.show();
  await list.fill(server.execute("ifly.similar", argument));
}
