import { follow } from "./address.js";
import { OWN, call } from "./api.js";
import { toast } from "./dom.js";
import * as documents from "./documents.js";
import * as repositories from "./repositories.js";
import * as search from "./search.js";
import { session } from "./session.js";
import * as viewer from "./viewer.js";

const VIEWS = { search, repositories, documents };
const signIn = document.querySelector("#sign-in");

async function route({ view, state }, { again }) {
  const name = Object.hasOwn(VIEWS, view) ? view : "search";
  const wasHidden = document.getElementById(name).hidden;
  for (const section of document.querySelectorAll("main > section")) section.hidden = section.id !== name;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.dataset.view === name ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · ifly-ls`;
  }
  for (const question of document.querySelectorAll("dialog.question")) question.close();
  const dialogs = documents.showFiles(state).then(() => viewer.show(state)); // the viewer lies on top
  await Promise.all([VIEWS[name].show(state, again || wasHidden), dialogs]).catch((error) => toast(error.message));
}

function enter(user, token, storage) {
  session.start(user, token, storage);
  if (!session.token) return; // the page is loading anew
  signIn.reset();
  signIn.hidden = true;
  document.querySelector("#app").hidden = false;
  document.querySelector("#user").textContent = `${user.name} · ${user.enterprise}`;
  follow(route);
}

function showSignIn(message) {
  signIn.hidden = false;
  signIn.querySelector(".fault").textContent = message ?? "";
  signIn.token.focus();
}

function identify(token, storage) {
  call(`${OWN}/me`, undefined, { token }).then(
    (user) => document.querySelector("#app").hidden && enter(user, token, storage),
    (error) => showSignIn(error.message));
}

signIn.onsubmit = (event) => {
  event.preventDefault();
  identify(signIn.token.value.trim(), signIn.remember.checked ? localStorage : sessionStorage);
};

document.querySelector("#sign-out").onclick = session.signOut;

if (session.token) identify(session.token);
else showSignIn(session.takeReason());
