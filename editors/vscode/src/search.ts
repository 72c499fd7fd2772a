/** The four searches: by sentence, for exact text, for references, and for similar code. */
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { Filter, languageFilter, matching, repositories } from "./filters";
import { Hit, Match } from "./hits";
import { activeEditor, currentPlace, Place, selectedPlace } from "./places";
import { hitItem, Item, matchItem, ResultList, Results } from "./result-list";
import { Server } from "./server";

/** A search that runs as the user types. */
interface SearchBox {
  title: string;
  placeholder: string;
  filters: Filter[];
  find(text: string, cancel: vscode.CancellationToken): Promise<Results>;
}

interface MatchPage {
  definitions?: Match[];
  implementations?: Match[];
  matches: Match[];
  total: number;
  ready: boolean;
  notices: string[];
}

const MOST_HITS = 30;
const MOST_MATCHES = 500;
const TYPING_PAUSE_MS = 120;

const languages = { search: languageFilter(), grep: languageFilter(), references: languageFilter() };

async function hits(server: Server, command: string, argument: object, cancel: vscode.CancellationToken) {
  type Page = { content: Hit[]; ready: boolean; notices: string[] };
  const { content, ready, notices } = await server.execute<Page>(command, { ...argument, pageSize: MOST_HITS }, cancel);
  return { items: content.map(hitItem), ready, notices };
}

/** Each group under a heading. Rows say theirs too, since a narrowed list loses its headings. */
function referenceItems({ definitions = [], implementations = [], matches }: MatchPage): Item[] {
  const as = (kind: string) => (match: Match) => ({ ...match, kind });
  const groups = {
    Definitions: definitions.map(as("definition")),
    Implementations: implementations.map(as("implementation")),
    Uses: matches.filter(({ sure }) => sure),
    "Possible uses": matches.filter(({ sure }) => !sure).map(as("possible use")),
  };
  return Object.entries(groups).flatMap(([label, group]) =>
    group.length ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...group.map(matchItem)] : [],
  );
}

async function matches(
  server: Server,
  command: string,
  argument: object,
  cancel: vscode.CancellationToken,
  pageSize = MOST_MATCHES,
): Promise<Results> {
  const page = await server.execute<MatchPage>(command, { ...argument, pageSize }, cancel);
  const items = page.definitions ? referenceItems(page) : page.matches.map(matchItem);
  if (page.matches.length < page.total) {
    items.push({
      label: "$(ellipsis) Show more",
      description: `These are the first ${page.matches.length} of ${page.total}.`,
      alwaysShow: true,
      more: (cancel) => matches(server, command, argument, cancel, 2 * pageSize),
    });
  }
  return { items, ready: page.ready, notices: page.notices };
}

function open(server: Server, box: SearchBox, value = ""): void {
  const chosen = () => box.filters.flatMap((filter) => filter.chosen.map(({ label }) => label));
  const title = () => [box.title, ...chosen()].join(" · ");
  const list = new ResultList(server, title(), false);
  const { pick } = list;
  const refreshed = Promise.all(box.filters.map((filter) => filter.refresh(server))).then(() => (pick.title = title()));
  const update = (text: string) =>
    list.fill(async (cancel) => {
      await Promise.all([sleep(TYPING_PAUSE_MS), refreshed]);
      if (!text.trim() || cancel.isCancellationRequested) {
        return undefined;
      }
      const results = await box.find(text, cancel);
      return { ...results, narrowedBy: chosen() };
    });

  Object.assign(pick, { placeholder: box.placeholder, buttons: box.filters, value });
  pick.onDidChangeValue(update);
  pick.onDidTriggerButton((button) => {
    const typed = pick.value;
    list.closeAnd(() => (button as Filter).choose(server).then(() => open(server, box, typed)));
  });
  pick.show(); // last: a value set after this would wipe what a quick user has typed
  update(value);
}

export function search(server: Server): void {
  open(server, {
    title: "Search code",
    placeholder: "Describe the code, or give its name",
    filters: [languages.search, repositories],
    find: (query, cancel) =>
      hits(server, "ifly.search", { query, languages: languages.search.ids, repoIds: repositories.ids }, cancel),
  });
}

export function grep(server: Server): void {
  const editor = activeEditor();
  const selected = editor?.selection.isSingleLine ? editor.document.getText(editor.selection) : "";
  const find: SearchBox["find"] = (pattern, cancel) => {
    const switches = Object.fromEntries(matching.ids.map((id) => [id, true]));
    return matches(server, "ifly.grep", { pattern, languages: languages.grep.ids, ...switches }, cancel);
  };
  open(server, { title: "Find text", placeholder: "The exact text", filters: [languages.grep, matching], find }, selected);
}

/** Of the name at the cursor; with none there, of one that is typed. */
export function references(server: Server): void {
  const [editor, place] = [activeEditor(), currentPlace()];
  const word = editor?.document.getWordRangeAtPosition(editor.selection.start);
  if (!editor || !place || !word) {
    const find: SearchBox["find"] = (symbol, cancel) =>
      matches(server, "ifly.references", { symbol: symbol.trim(), languages: languages.references.ids }, cancel);
    const filters = [languages.references];
    return open(server, { title: "Find references", placeholder: "name, or Type.name", filters, find });
  }
  const list = new ResultList(server, `References to ${editor.document.getText(word)}`);
  Object.assign(list.pick, { placeholder: "Type to narrow the list", matchOnDescription: true }).show();
  list.fill((cancel) => matches(server, "ifly.references", { uri: place.uri, position: place.range.start }, cancel));
}

export function similar(server: Server, given?: Place): void {
  const place = given?.range ? given : selectedPlace();
  if (!place) {
    throw new Error("Select the code to find the like of.");
  }
  const list = new ResultList(server, "Similar code");
  list.pick.show();
  list.fill((cancel) => hits(server, "ifly.similar", { uri: place.uri, range: place.range }, cancel));
}
