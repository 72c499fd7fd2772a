// Who this tab is. It keeps one token for as long as it is loaded, whatever other tabs store.

const TOKEN = "ifly-ls token";
const VISIT = "ifly-ls visit"; // shared by all tabs from sign-in to sign-out; a tab that slept checks it
const OWNER = "ifly-ls owner"; // of what this tab keeps
const REASON = "ifly-ls reason";

const isCurrent = () => sessionStorage.getItem(VISIT) === localStorage.getItem(VISIT);
if (sessionStorage.getItem(VISIT) && !isCurrent()) forget();

export const session = {
  token: sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN),

  /** One user in one visit. It marks their entries of the history. */
  owner: null,

  /** `storage` keeps a token that has just been typed. */
  start(user, token, storage) {
    this.token = token;
    storage?.setItem(TOKEN, token);
    const visit = localStorage.getItem(VISIT) ?? crypto.getRandomValues(new Uint32Array(2)).join("");
    localStorage.setItem(VISIT, visit);
    sessionStorage.setItem(VISIT, visit);
    this.owner = JSON.stringify([visit, user.enterprise, user.name]);
    if (!storage && (sessionStorage.getItem(OWNER) ?? this.owner) !== this.owner) return leave();
    sessionStorage.setItem(OWNER, this.owner);
  },

  signOut() {
    localStorage.removeItem(TOKEN);
    localStorage.removeItem(VISIT);
    leave();
  },

  /** The server no longer knows the token. */
  expire() {
    if (localStorage.getItem(TOKEN) === this.token) localStorage.removeItem(TOKEN);
    leave("You were signed out: your account was removed, or its token was revoked. An administrator can make you a new one.");
  },

  /** Why this tab was signed out, once. */
  takeReason() {
    const reason = sessionStorage.getItem(REASON);
    sessionStorage.removeItem(REASON);
    return reason;
  },
};

function forget() {
  for (const key of Object.keys(sessionStorage)) if (key.startsWith("ifly-ls ")) sessionStorage.removeItem(key);
  history.replaceState(null, "", location.pathname);
}

/** Reloading leaves nothing of this user's on the page. */
function leave(reason) {
  session.token = session.owner = null;
  forget();
  if (reason) sessionStorage.setItem(REASON, reason);
  location.reload();
}

/** What one user searched is not for the next, nor for the sign-in form's address bar. */
export function forgetOthersAddress() {
  if (history.state?.owner && history.state.owner !== session.owner) history.replaceState(null, "", location.pathname);
}

addEventListener("popstate", () => session.token || forgetOthersAddress());
if (!session.token) forgetOthersAddress();

for (const event of ["storage", "focus"]) addEventListener(event, () => session.owner && !isCurrent() && leave());

// A page that Back brings out of the browser's cache may be that of a user who has left since.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted || session.owner === sessionStorage.getItem(OWNER) && isCurrent()) return;
  document.body.replaceChildren();
  location.reload();
});
