// The search lives in the address, so that it can be bookmarked, shared and gone back to.

import { API, REST, call, collections, repositories } from "./api.js";
import { link, listing, view } from "./code.js";
import { button, copy, counted, empty, fill, h } from "./dom.js";

const PAGE_SIZE = 10;
const FOLDED_LINES = 14;
const COMMON = /^(does|from|have|into|that|the[nm]|this|what|when|where|which|with)$/i;
const form = document.querySelector("#search form");
const results = document.querySelector("#results");
const count = document.querySelector("#count");
let latest = 0;

form.onsubmit = (event) => {
  event.preventDefault();
  go(new URLSearchParams([...new FormData(form)].filter(([, value]) => value.trim())));
};
form.onchange = (event) => event.target !== form.q && form.requestSubmit();

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && form.checkVisibility() && !event.target.closest("input, select, dialog")) {
    event.preventDefault();
    form.q.select();
  }
});

function go(state) {
  if (location.hash === `#search?${state}`) onhashchange();
  else location.hash = `search?${state}`;
}

export async function show(state) {
  const turn = ++latest;
  const inDocuments = state.get("in") === "documents";
  const query = state.get("q") ?? "";
  form.q.value = query;
  form.q.placeholder = inDocuments ? "Ask about the documents" : "Describe the code, name it, or paste some";
  form.in.value = inDocuments ? "documents" : "code";
  form.repo.hidden = form.language.hidden = inDocuments;
  form.collection.hidden = !inDocuments;
  if (query) document.title = `${query} · ifly-ls`;
  else form.q.focus();

  results.ariaBusy = "true";
  const [summary, ...content] = await found(state, inDocuments, query).catch((error) => [
    "",
    empty("The search failed", error.message),
  ]);
  if (turn !== latest) return;
  results.ariaBusy = null;
  count.textContent = summary;
  fill(results, content);
  markWords(query);
  scrollTo(0, 0);
}

/** Marks where the query's words stand in the results, without touching their elements. */
function markWords(query) {
  const words = query.match(/\p{Script=Han}{2}|(?:(?!\p{Script=Han})[\p{L}\p{N}_]){4,}/gu) ?? [];
  const stems = words.filter((word) => !COMMON.test(word)).map((word) => word.replace(/(?<=.{4})(ing|ed|s)$/, ""));
  const pattern = new RegExp(stems.join("|") || "(?!)", "giu");
  const ranges = [];
  for (const body of results.querySelectorAll(".listing, .passage")) {
    const texts = document.createTreeWalker(body, NodeFilter.SHOW_TEXT);
    for (let node; (node = texts.nextNode()); ) {
      for (const { index, 0: word } of node.data.matchAll(pattern)) {
        ranges.push(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + word.length }));
      }
    }
  }
  CSS.highlights?.set("asked", new Highlight(...ranges));
}

/** A path with its file's name standing out. */
function pathOf(path, detail) {
  const start = path.replace(/\/$/, "").lastIndexOf("/") + 1;
  return h("span.path", {}, h("span.quiet", {}, path.slice(0, start)), h("strong", {}, path.slice(start)), detail);
}

/** A summary, then the elements to show. */
async function found(state, inDocuments, query) {
  const sources = await (inDocuments ? collections() : repositories());
  const choices = sources.map((one) => [one.id, [one.name, one.branch].filter(Boolean).join(" · ")]);
  if (inDocuments) {
    offer(form.collection, "All collections", choices, state);
  } else {
    offer(form.repo, "All repositories", choices, state);
    const { list } = await call(`${API}/code/getLanguages`);
    offer(form.language, "All languages", list.map((name) => [name, name]), state);
  }
  if (!sources.length) {
    const kind = inDocuments ? "documents" : "repositories";
    return ["", empty(`No ${kind} yet`, h("a", { href: `#${kind}` }, `Add ${kind}`), " to search them here.")];
  }
  if (!query) {
    const size = counted(sources.reduce((sum, one) => sum + one.files, 0), inDocuments ? "document" : "file");
    return ["", empty(`Search ${size}`, "Try a sentence such as “retry a failed request”, in English or Chinese.")];
  }
  const [total, ...content] = await (inDocuments ? passages(query, state) : hits(query, state));
  if (!total) return ["", empty("Nothing found", "Try other words, or fewer filters.")];
  return [counted(total, "result"), content];
}

function offer(select, all, choices, state) {
  fill(select, [["", all], ...choices].map(([value, label]) => new Option(label, value)));
  select.value = state.get(select.name) ?? "";
}

async function hits(content, state) {
  const page = await call(`${API}/code/search`, {
    content,
    repoIds: state.getAll("repo"),
    languages: state.getAll("language"),
    currentPage: Number(state.get("page")) || 1,
    pageSize: PAGE_SIZE,
    highlight: true,
  });
  return [page.total, page.content.map((hit, at) => hitCard(hit, page.highlights[at])), pager(page, state)];
}

function hitCard(hit, runs) {
  const open = () => view(hit.repoId, hit.filePath, hit);
  const lines = listing(runs, hit.startRow);
  const folded = [...lines.children].slice(FOLDED_LINES);
  const more = folded.length > 3 && button(`Show ${folded.length} more lines`, () => {
    for (const line of folded) line.hidden = false;
    more.remove();
  }, "more");
  for (const line of folded) line.hidden = Boolean(more);
  return h("article.card", {},
    h("div.bar", {},
      h("span.tag", { title: hit.branch }, hit.repoName),
      pathOf(hit.filePath, hit.symbol && h("code.quiet", {}, hit.symbol)),
      button("Copy", () => copy(hit.code)), button("Open", open), link("Web ↗", webPage(hit))),
    lines, more);
}

/** In GitHub's layout, which most other hosts take too. */
function webPage({ repoUrl, branch, filePath, startRow, endRow }) {
  const base = repoUrl.replace(/\.git$/, "");
  const path = `${branch || "HEAD"}/${filePath}`.split("/").map(encodeURIComponent).join("/");
  if (base.includes("//bitbucket.org/")) return `${base}/src/${path}#lines-${startRow}:${endRow}`;
  return `${base}/blob/${path}#L${startRow}-${base.includes("gitlab") ? "" : "L"}${endRow}`;
}

function pager({ currentPage, totalPage }, state) {
  const step = (label, page) => {
    const next = new URLSearchParams(state);
    next.set("page", page);
    return h("button", { disabled: page < 1 || page > totalPage, onclick: () => go(next) }, label);
  };
  return totalPage > 1 && h("div.pager", {},
    step("Previous", currentPage - 1),
    h("span.quiet", {}, `Page ${currentPage} of ${totalPage}`),
    step("Next", currentPage + 1));
}

async function passages(searchContent, state) {
  const knowledgeList = state.getAll("collection");
  const list = await call(`${REST}/doc/search`, { searchContent, knowledgeList, limit: 20 });
  return [list.length, list.map(passageCard)];
}

function passageCard(passage) {
  const place = passage.page ? `page ${passage.page}` : passage.heading.replaceAll(" > ", " › ");
  const open = () => view(passage.collectionId, passage.path, passage);
  return h("article.card", {},
    h("div.bar", {},
      h("span.tag", {}, passage.collection),
      pathOf(passage.path, h("span.quiet.place", {}, place)),
      button("Copy", () => copy(passage.content)), button("Open", open), link("Web ↗", passage.path)),
    h("p.passage", {}, passage.content.replace(/^(#+ .*\n+)+/, "")));
}
