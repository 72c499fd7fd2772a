// Paths are relative, so that the server can stand below a prefix.
export const API = "api/ragserver/v1";
export const REST = "restapi/ragserver/v1";
export const OWN = "api/ifly/v1";

const KEY = "ifly-ls token";

export const session = {
  get token() {
    return sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  },
  start(token, remember) {
    (remember ? localStorage : sessionStorage).setItem(KEY, token);
  },
  /** Reloading leaves nothing of this user's on the page. */
  end() {
    sessionStorage.removeItem(KEY);
    localStorage.removeItem(KEY);
    location.reload();
  },
};

/** A reply's `data`: by POST if there is a body, else by GET. */
export async function call(route, body, token = session.token) {
  let reply;
  try {
    const response = await fetch(route, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${encodeURI(token)}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
    reply = await response.json();
  } catch {
    throw new Error("The server did not answer. Try again in a moment.");
  }
  if (reply.code === 401) {
    if (token === session.token) session.end();
    throw new Error("This token is unknown, or was revoked.");
  }
  if (reply.code !== 200) throw new Error(reply.msg);
  return reply.data;
}

async function everyPage(route) {
  const found = [];
  for (let currentPage = 1; ; currentPage++) {
    const page = await call(route, { currentPage, pageSize: 1000 });
    found.push(...page.content);
    if (currentPage >= page.totalPage) return found;
  }
}

export const repositories = () => everyPage(`${API}/code/getUserRepos`);
export const collections = () => everyPage(`${REST}/doc/knowledgeList`);
