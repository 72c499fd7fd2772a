// One result of a search: a hit in code, or a passage of a document.

import { link, listing } from "./code.js";
import { button, copy, h } from "./dom.js";
import { view } from "./viewer.js";

const FOLDED_LINES = 14;
const COMMON = /^(does|from|have|into|that|the[nm]|this|what|when|where|which|with)$/i;
const PLAIN_TEXT = /\.(te?xt|rst|adoc)$/i;
const unfolded = new Set(); // so that Back finds a page as long as it was

/** Marks where the query's words stand in the results, without touching their elements. */
export function markWords(results, query) {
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

export function hitCard(hit, source, runs, webUrl) {
  const open = () => view(hit.repoId, hit.filePath, hit);
  const lines = listing(runs, hit.startRow);
  const folded = [...lines.children].slice(FOLDED_LINES);
  const more = folded.length > 3 && !unfolded.has(hit.id) && button(`Show ${folded.length} more lines`, () => {
    for (const line of folded) line.hidden = false;
    unfolded.add(hit.id);
    more.remove();
  }, "more");
  for (const line of folded) line.hidden = Boolean(more);
  return h("article.card", {},
    h("div.bar", {},
      h("span.tag", { title: hit.branch }, source),
      pathOf(hit.filePath, hit.symbol && h("code.quiet", {}, hit.symbol)),
      button("Copy", () => copy(hit.code)), button("Open", open), link("Web ↗", webUrl)),
    lines, more);
}

export function passageCard(passage, source) {
  const place = passage.page ? `page ${passage.page}` : passage.heading.replaceAll(" > ", " › ");
  const open = () => view(passage.collectionId, passage.path, passage);
  return h("article.card", {},
    h("div.bar", {},
      h("span.tag", {}, source),
      pathOf(passage.path, h("span.quiet.place", {}, place)),
      button("Copy", () => copy(passage.content)), button("Open", open), link("Web ↗", passage.path)),
    h("p.passage", {}, bodyOf(passage)));
}

/** Without the headings that the card's bar shows. Any other line with a `#` is text, such as a comment. */
function bodyOf({ content, heading, path }) {
  const shown = PLAIN_TEXT.test(path) ? [] : heading.split(" > ");
  const lines = content.split("\n");
  const first = lines.findIndex((line) => line.trim() && !shown.includes(line.match(/^#+ (.+)/)?.[1]));
  return lines.slice(Math.max(first, 0)).join("\n");
}
