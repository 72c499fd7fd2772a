// The address is the whole state: `#VIEW?NAME=VALUE…`. Each entry of the history keeps its scroll.

import { forgetOthersAddress, session } from "./session.js";

const SCROLL_PAUSE_MS = 100; // browsers limit how often an entry may be rewritten
let onChange;
let scrollTimer;
let drawing = 0;

export function current() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  return { view, state: new URLSearchParams(query) };
}

/** The present address with these values changed; an empty one is taken away. */
export function addressWith(changes) {
  const { view, state } = current();
  for (const [name, value] of Object.entries(changes)) value ? state.set(name, value) : state.delete(name);
  return `#${view || "search"}${state.size ? `?${state}` : ""}`;
}

/** `again` tells a view to load anew even what it shows already. */
export function go(changes) {
  const address = addressWith(changes);
  if (address !== location.hash) history.pushState(null, "", address);
  draw({ again: true });
}

export function replace(changes) {
  history.replaceState(history.state, "", addressWith(changes));
  draw();
}

/** A dialog lies over the view, which stays as it is. Back closes it. */
export function openOver(changes) {
  history.pushState({ scroll: scrollY, isOver: true }, "", addressWith(changes));
  draw();
}

export function closeOver(changes) {
  if (history.state?.isOver) history.back();
  else replace(changes);
}

function keepScroll() {
  if (!drawing && session.token) history.replaceState({ ...history.state, scroll: scrollY }, "");
}

async function draw(options = {}) {
  clearTimeout(scrollTimer);
  forgetOthersAddress();
  history.replaceState({ ...history.state, owner: session.owner }, "");
  const address = location.hash;
  drawing++;
  await onChange(current(), options).finally(() => drawing--);
  // An earlier drawing that ends last may be the one that brought the results.
  if (address === location.hash || !drawing) scrollTo(0, history.state?.scroll ?? 0);
}

export function follow(listener) {
  onChange = listener;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => draw());
  addEventListener("scroll", () => {
    clearTimeout(scrollTimer);
    scrollTimer = setTimeout(keepScroll, SCROLL_PAUSE_MS);
  });
  for (const event of ["click", "submit", "change", "beforeunload"]) addEventListener(event, keepScroll, true);
  draw();
}
