// The search form and its results. The form only shows the address and changes it, one value at a time.

import { addressWith, current, go, replace } from "./address.js";
import { API, OWN, Status, call, collections, isBusy, messageOf, repositories } from "./api.js";
import { hitCard, markWords, passageCard } from "./cards.js";
import { counted, empty, fill, h } from "./dom.js";

const PAGE_SIZE = 10;
const RETRY_MS = 2000;
const LAST_SEARCH = "ifly-ls search";
const NO_VIEWER = { open: "", file: "", rows: "" };
const OTHER_TEXT = ["Markdown", "YAML", "JSON", "SQL", "Text"]; // the server lists only languages with outlines
const form = document.querySelector("#search form");
const results = document.querySelector("#results");
const count = document.querySelector("#count");
const tab = document.querySelector("nav [data-view=search]");
let shown;
let latest = 0;

const CODE = {
  list: repositories,
  filter: form.repo,
  words: { one: "repository", many: "repositories", view: "repositories", part: "file" },
  placeholder: "Describe the code, name it, or paste some",
  async search(content, repoIds, state, paging, nameOf) {
    const languages = state.getAll("language");
    const page = await call(`${API}/code/search`, { content, repoIds, languages, highlight: true, ...paging });
    return [page, page.content.map((hit, at) => hitCard(hit, nameOf(hit.repoId), page.highlights[at], page.webUrls[at]))];
  },
};

const DOCUMENTS = {
  list: collections,
  filter: form.collection,
  words: { one: "collection", many: "collections", view: "documents", part: "document" },
  placeholder: "Ask about the documents",
  async search(searchContent, knowledgeList, state, paging, nameOf) {
    const page = await call(`${OWN}/documents/search`, { searchContent, knowledgeList, ...paging });
    return [page, page.content.map((passage) => passageCard(passage, nameOf(passage.collectionId)))];
  },
};

tab.href = sessionStorage.getItem(LAST_SEARCH) ?? "#search";

const change = (values) => go({ q: form.q.value.trim(), page: "", ...values });

form.onsubmit = (event) => {
  event.preventDefault();
  change({});
};
form.onchange = ({ target }) => target !== form.q && change({ [target.name]: target.value });

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && form.checkVisibility() && !event.target.closest("input, select, dialog")) {
    event.preventDefault();
    form.q.select();
  }
});

export async function show(state, again) {
  const query = state.get("q") ?? "";
  if (query) document.title = `${query} · ifly-ls`;
  const address = addressWith(NO_VIEWER);
  if (address === shown && !again) return;
  tab.href = shown = address;
  sessionStorage.setItem(LAST_SEARCH, address);

  const kind = state.get("in") === "documents" ? DOCUMENTS : CODE;
  form.q.value = query;
  form.q.placeholder = kind.placeholder;
  form.in.value = kind === DOCUMENTS ? "documents" : "code";
  form.repo.hidden = form.language.hidden = kind !== CODE;
  form.collection.hidden = kind !== DOCUMENTS;
  if (!query) form.q.focus();
  results.ariaBusy = "true";
  await load(kind, state, query);
}

async function load(kind, state, query) {
  const turn = ++latest;
  const isWanted = () => turn === latest && form.checkVisibility();
  const { summary = "", content, lastPage, busy = [] } = await found(kind, state, query, isWanted)
    .catch((error) => ({ content: empty("The search failed", error.message) }));
  if (!isWanted()) return;
  if (lastPage) return replace({ page: lastPage });
  results.ariaBusy = null;
  count.textContent = summary;
  fill(results, content);
  markWords(results, query);
  if (busy.length) whenIndexed(kind, busy, isWanted, () => load(kind, current().state, query));
}

/** Only the list is asked for until then, so that the hits stay as they are while they are read. */
function whenIndexed(kind, busy, isWanted, reload) {
  setTimeout(async () => {
    if (!isWanted()) return;
    const now = await kind.list().catch(() => busy);
    if (busy.every(({ id }) => now.some((one) => one.id === id && isBusy(one)))) whenIndexed(kind, busy, isWanted, reload);
    else if (isWanted()) reload();
  }, RETRY_MS);
}

const titleOf = (one) => [one.name, !one.owned && one.owner].filter(Boolean).join(" · ");

async function found(kind, state, query, isWanted) {
  const { filter, words } = kind;
  const [sources, languages] = await Promise.all([kind.list(), kind === CODE && call(`${API}/code/getLanguages`)]);
  if (!isWanted()) return {};
  const named = state.getAll(filter.name).map((name) => sourcesNamed(sources, name));
  const searched = named.length ? named.flat() : sources;
  const choices = sources.map((one) => [one.id, [titleOf(one), one.branch].filter(Boolean).join(" · ")]);
  offer(filter, `All ${words.many}`, choices, named.flatMap((some) => some.length ? some.map(({ id }) => id) : "Not available"));
  if (languages) {
    const names = [...new Set([...languages.list, ...OTHER_TEXT])];
    const chosen = state.getAll("language").map((id) => names.find((name) => name.toLowerCase() === id.toLowerCase()) ?? id);
    offer(form.language, "All languages", names.map((name) => [name, name]), chosen);
  }

  if (named.some((some) => !some.length)) {
    const everywhere = h("a", { href: addressWith({ [filter.name]: "", page: "" }) }, `Search all ${words.many}`);
    return { content: empty(`This ${words.one} is not available`, "It was removed, or is not shared with you. ", everywhere) };
  }
  if (!sources.length) {
    return { content: empty(`No ${words.view} yet`, h("a", { href: `#${words.view}` }, `Add ${words.view}`), " to search them here.") };
  }
  const unready = searched.filter((one) => one.status !== Status.READY);
  const busy = unready.filter(isBusy);
  const notices = unready.map((one) => h("p.notice", {}, trouble(one)));
  if (!query) {
    const size = counted(searched.reduce((sum, one) => sum + one.files, 0), words.part);
    return { content: [notices, empty(`Search ${size}`, "Try a sentence such as “retry a failed request”, in English or Chinese.")], busy };
  }

  const paging = { currentPage: Math.min(Math.max(parseInt(state.get("page")) || 1, 1), 1000), pageSize: PAGE_SIZE };
  const nameOf = (id) => sources.filter((one) => one.id === id).map(titleOf).join();
  const [page, cards] = await kind.search(query, named.flat().map(({ id }) => id), state, paging, nameOf);
  if (!page.total) {
    const hint = unready.length === searched.length
      ? empty("Nothing to search yet", h("a", { href: `#${words.view}` }, `See the ${words.many}`))
      : empty("Nothing found", unready.length ? "Not everything could be searched." : "Try other words, or fewer filters.");
    return { content: [notices, hint], busy };
  }
  if (page.currentPage > page.totalPage) return { lastPage: page.totalPage };
  return { summary: counted(page.total, "result"), content: [notices, cards, pager(page)], busy };
}

/** By id or by name. As on the server, a name means one's own before a colleague's. */
function sourcesNamed(sources, name) {
  const named = sources.filter((one) => one.id === name || one.name === name);
  return named.some((one) => one.owned) ? named.filter((one) => one.owned) : named;
}

function trouble(one) {
  if (isBusy(one)) return `${titleOf(one)} is still being indexed.`;
  const effect = one.updateTime ? "Its last index is searched." : "It cannot be searched.";
  return `${titleOf(one)}: ${one.state}. ${messageOf(one)} ${effect}`;
}

/** A choice that the list lacks, or several at once, can come from the address; it is shown too. */
function offer(select, all, choices, chosen) {
  const labels = new Map([["", all], ...choices]);
  const value = chosen.join();
  if (!labels.has(value)) labels.set(value, chosen.map((id) => labels.get(id) ?? id).join(", "));
  if (JSON.stringify([...labels]) !== select.dataset.labels) { // redrawing would close it under the pointer
    select.dataset.labels = JSON.stringify([...labels]);
    fill(select, [...labels].map(([id, label]) => new Option(label, id)));
  }
  select.value = value;
}

function pager({ currentPage, totalPage }) {
  const step = (label, page) => h("button", { id: label, disabled: page < 1 || page > totalPage, onclick: () => go({ page }) }, label);
  return totalPage > 1 && h("div.pager", {},
    step("Previous", currentPage - 1),
    h("span.quiet", {}, `Page ${currentPage} of ${totalPage}`),
    step("Next", currentPage + 1));
}
