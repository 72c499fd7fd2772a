// Numbered, highlighted lines, and the viewer of a whole file.

import { OWN, call } from "./api.js";
import { button, copy, dialog, h } from "./dom.js";

/** `runs` are [Pygments class, text] pairs. */
export function listing(runs, firstRow = 1) {
  const lines = [[]];
  for (const [kind, text] of runs) {
    text.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      lines.at(-1).push(kind && part.trim() ? h("span", { className: `t-${kind}` }, part) : part);
    });
  }
  if (lines.length > 1 && !lines.at(-1).some(Boolean)) lines.pop();
  const element = h("pre.listing");
  for (const [index, parts] of lines.entries()) {
    const line = element.appendChild(h("span.line", {}, parts, "\n"));
    line.dataset.row = firstRow + index;
  }
  return element;
}

export async function view(id, path, { startRow, endRow } = {}) {
  const file = await call(`${OWN}/collections/read`, { id, path, highlight: true });
  const lines = listing(file.highlights ?? [["", file.text]]);
  const marked = startRow ? [...lines.children].slice(startRow - 1, endRow) : [];
  const bar = h("div.bar", {}, h("strong.path", {}, path),
    button("Copy", () => copy(file.text)), button("Close", () => box.close()));
  const box = dialog("viewer", path, bar, lines);
  lines.classList.toggle("prose", Boolean(file.title));
  lines.tabIndex = 0;
  lines.focus();
  for (const line of marked) line.classList.add("marked");
  marked[0]?.scrollIntoView({ block: "start" });
}

export const link = (label, url) =>
  /^https?:\/\//.test(url) && h("a.button.plain", { href: url, target: "_blank", rel: "noreferrer" }, label);
