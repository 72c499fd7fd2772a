import { OWN, call, session } from "./api.js";
import { toast } from "./dom.js";
import * as documents from "./documents.js";
import * as repositories from "./repositories.js";
import * as search from "./search.js";

const VIEWS = { search, repositories, documents };
const signIn = document.querySelector("#sign-in");

function route() {
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "search";
  for (const section of document.querySelectorAll("main > section")) {
    section.hidden = section.id !== name;
  }
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · ifly-ls`;
  }
  VIEWS[name].show(new URLSearchParams(query)).catch((error) => toast(error.message));
}

function enter(user) {
  signIn.hidden = true;
  document.querySelector("#app").hidden = false;
  document.querySelector("#user").textContent = `${user.name} · ${user.enterprise}`;
  onhashchange = route;
  route();
}

function showSignIn(error) {
  signIn.hidden = false;
  signIn.querySelector(".fault").textContent = error?.message ?? "";
  signIn.token.focus();
}

signIn.onsubmit = (event) => {
  event.preventDefault();
  const token = signIn.token.value.trim();
  call(`${OWN}/me`, undefined, token).then((user) => {
    session.start(token, signIn.remember.checked);
    signIn.reset();
    enter(user);
  }, showSignIn);
};

document.querySelector("#sign-out").onclick = session.end;

if (session.token) call(`${OWN}/me`).then(enter, showSignIn);
else showSignIn();
