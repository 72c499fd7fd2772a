// A live list of repositories or of document collections, with what the two have in common.

import { OWN, REST, Status, call, isBusy, messageOf } from "./api.js";
import { ask, button, counted, fill, h, keepingFocus } from "./dom.js";

const BUSY_MS = 700;
const IDLE_MS = 5000;

/** Returns the function that shows the list and keeps it fresh while it is in view. */
export function shelf(section, { load, noun, nothing, searchLink, actions }) {
  const rows = section.querySelector(".rows");
  let drawn = new Map();
  let timer;
  let latest = 0;

  async function refresh() {
    const turn = ++latest;
    const list = await load().catch((error) => error);
    if (turn !== latest) return;
    const failed = list instanceof Error;
    if (failed) fill(rows, h("p.fault", { role: "alert" }, list.message));
    else keepingFocus(() => draw(list));
    clearTimeout(timer);
    if (!section.hidden) timer = setTimeout(refresh, !failed && list.some(isBusy) ? BUSY_MS : IDLE_MS);
  }

  // Unchanged rows stay in place, so that a refresh takes neither the focus nor a click.
  function draw(list) {
    drawn = new Map(list.map((one) => {
      const key = JSON.stringify(one);
      return [key, drawn.get(key) ?? row(one)];
    }));
    const wanted = list.length ? [...drawn.values()] : [nothing];
    for (const child of [...rows.children]) if (!wanted.includes(child)) child.remove();
    wanted.forEach((child, at) => rows.children[at] === child || rows.insertBefore(child, rows.children[at] ?? null));
  }

  function row(one) {
    const mood = one.status === Status.READY ? "good" : isBusy(one) ? "busy" : "bad";
    const facts = [
      one.kind === "upload" ? "uploaded" : one.repoUrl,
      counted(one.files, noun),
      one.updateTime && `updated ${new Date(one.updateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })}`,
    ];
    const sharing = one.owned ? one.isPublic === 1 && "shared" : `shared by ${one.owner}`;
    const buttons = [actions(one), one.owned && [reindex(one), share(one), remove(one)]].flat().filter(Boolean);
    buttons.forEach((each, at) => (each.id = `${one.id}-${buttons.length - at}`)); // the first ones come and go
    return h("article.card.row", { ariaLabel: one.owned ? one.name : `${one.name}, of ${one.owner}` },
      h("div.about", {},
        h("div.name", {}, h("a", { href: searchLink(one) }, one.name), one.branch && h("code.quiet", {}, one.branch),
          h(`span.state.${mood}`, {}, one.state), sharing && h("span.tag", {}, sharing)),
        h("p.quiet.small", {}, facts.filter(Boolean).join(" · ")),
        mood === "bad" && h("p.fault.small", {}, messageOf(one)),
        mood === "busy" && h("progress", one.total ? { max: one.total, value: one.done } : {})),
      h("div.actions", {}, buttons));
  }

  const reindex = (one) => button("Reindex", () =>
    call(`${REST}/codeknowledge/reVectorized`, { id: one.id }).then(refresh));

  const share = (one) => button(one.isPublic ? "Unshare" : "Share", () =>
    call(`${OWN}/collections/share`, { id: one.id, isPublic: 1 - one.isPublic }).then(refresh));

  const remove = (one) => button("Remove", () => ask({
    title: `Remove ${one.name}?`,
    body: h("p", {}, "Its text and its index are deleted from the server, for everyone."),
    verb: "Remove",
    style: "danger",
    submit: () => call(`${OWN}/collections/remove`, { id: one.id }).then(refresh),
  }));

  return refresh;
}
