import { session } from "./session.js";

// Paths are relative, so that the server can stand below a prefix.
export const API = "api/ragserver/v1";
export const REST = "restapi/ragserver/v1";
export const OWN = "api/ifly/v1";

const GONE = /^There is no (repository|collection) '/;

/** The request may have been carried out all the same. */
export class NoAnswer extends Error {}

/** A reply's `data`: by POST if there is a body, else by GET. */
export async function call(route, body, { token = session.token } = {}) {
  let reply;
  try {
    const response = await fetch(route, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${encodeURI(token)}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
    });
    reply = await response.json();
  } catch {
    throw new NoAnswer("The server did not answer. Try again in a moment.");
  }
  if (reply.code === 401) {
    if (token && token === session.token) session.expire();
    throw new Error("This token is unknown, or was revoked.");
  }
  if (reply.code === 404 && GONE.test(reply.msg)) throw new Error("It was removed, or is no longer shared with you.");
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

export const Status = { NO_TOKEN: -3, PENDING: 0, INDEXING: 1, READY: 2, BRANCH_GONE: 6 };
export const isBusy = (one) => one.status === Status.PENDING || one.status === Status.INDEXING;

export const hasFailed = (one) => one.status < 0;
/** The catalog words its advice for the command line. */
export const messageOf = (one) => one.message.replace("with --username", "as the User name");

export const repositories = () => everyPage(`${API}/code/getUserRepos`);
export const collections = () => everyPage(`${REST}/doc/knowledgeList`);
