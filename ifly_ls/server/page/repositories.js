import { OWN, REST, Status, call, hasFailed, messageOf, repositories } from "./api.js";
import { ask, button, empty, field, h } from "./dom.js";
import { shelf } from "./shelf.js";

const section = document.querySelector("#repositories");
const ADD = `${REST}/rag/codeK/personal/auth`;
const TOKEN_HINT = "Stored encrypted, and sent only to this repository’s host.";

const usernameField = () =>
  field("User name", { name: "username" }, "Only for a token that has its own, as a GitLab deploy token does.");

export const show = shelf(section, {
  load: repositories,
  noun: "file",
  nothing: empty("No repositories yet", "Add one by its address, or run ", h("code", {}, "ifly-ls push"), " in a checkout."),
  searchLink: (one) => `#search?repo=${one.id}`,
  actions: (one) => one.owned && one.kind === "clone" && [
    one.status === Status.BRANCH_GONE && button("Branch", () => chooseBranch(one), "primary"),
    button("Token", () => replaceToken(one), one.status === Status.NO_TOKEN ? "primary" : "plain"),
  ],
});

section.querySelector(".add").onclick = () => ask({
  title: "Add a repository",
  body: [
    field("Address", { name: "url", required: true, placeholder: "https://git.example.com/team/app.git" }),
    field("Branch", { name: "branch", placeholder: "the default branch" }),
    field("Access token", { name: "token", type: "password", placeholder: "if the repository is private" }, TOKEN_HINT),
    usernameField(),
    h("p.quiet.small", {}, "The server indexes it for search and suggestions alone. Only you see it until you share it, and you can remove it at any time."),
  ],
  verb: "Add",
  submit: ({ url, branch, token, username }) => change(ADD,
    { repoUrl: url.value.trim(), branch: branch.value.trim(), accessToken: token.value.trim(), username: username.value.trim() }),
});

const chooseBranch = (one) => ask({
  title: `Branch for ${one.name}`,
  body: field("Branch", { name: "branch", value: one.branch, placeholder: "the default branch" },
    one.updateTime && `The last index of ${one.branch} stays until you remove it.`),
  verb: "Save",
  submit: ({ branch }) => change(ADD, { repoUrl: one.repoUrl, branch: branch.value.trim() }),
});

const replaceToken = (one) => ask({
  title: `Token for ${one.name}`,
  body: [field("Access token", { name: "token", type: "password", required: true }, TOKEN_HINT), usernameField()],
  verb: "Save",
  submit: ({ token, username }) =>
    change(`${OWN}/repositories/token`, { id: one.id, token: token.value.trim(), username: username.value.trim() }),
});

async function change(route, request) {
  const changed = await call(route, request);
  await show();
  if (hasFailed(changed)) throw new Error(messageOf(changed));
}
