// Adding documents, and saying what became of each.

import { NoAnswer, OWN, call } from "./api.js";
import { ask, button, counted, dialog, field, h, toast } from "./dom.js";

const KINDS = ".md,.markdown,.mdx,.txt,.text,.rst,.adoc,.html,.htm,.xhtml,.pdf,.docx";
const LARGEST_MIB = 23; // in base64 that just fits into a request

export const addDocuments = (name, refresh) => ask({
  title: "Add documents",
  body: [
    field("Collection", { name: "collection", required: true, value: name, placeholder: "design" },
      "A document of the same name that is already in it is replaced."),
    field("Files", { name: "files", type: "file", multiple: true, accept: KINDS }),
    field("Or a web page", { name: "url", type: "url", placeholder: "https://wiki.example.com/design" }),
  ],
  verb: "Add",
  reports: true,
  async submit({ collection, files, url }, tell, signal) {
    const sources = [...withOwnNames(files.files), ...(url.value ? [{ path: url.value, url: url.value }] : [])];
    if (!sources.length) throw new Error("Choose files, or give a page’s address.");
    const outcome = await uploadAll(collection.value.trim(), sources, tell, signal);
    if (outcome.Refused.length === sources.length) throw new Error(outcome.Refused.join("\n"));
    await refresh();
    report(outcome.Cancelled.length ? "The upload was stopped" : "The upload has ended", outcome);
  },
});

/** Files from different folders can have one name, and neither may replace the other. */
function withOwnNames(files) {
  const taken = new Set();
  return [...files].map((file) => {
    let path = file.name;
    for (let number = 2; taken.has(path); number++) path = file.name.replace(/(\.[^.]*)?$/, ` (${number})$&`);
    taken.add(path);
    return { path, file };
  });
}

/** A request that was sent is waited for: only its answer says whether the document was stored. */
async function uploadAll(name, sources, tell, signal) {
  const outcome = { Added: [], Replaced: [], Refused: [], Unconfirmed: [], Cancelled: [], notices: [] };
  for (const [at, source] of sources.entries()) {
    tell(`Adding ${at + 1} of ${sources.length}…`);
    signal.onabort = () => toast(`Stopping after ${source.path}…`);
    try {
      signal.throwIfAborted();
      const { added, replaced, failed, notices } = await upload(name, source, signal);
      outcome.Added.push(...added.filter((path) => !replaced.includes(path)));
      outcome.Replaced.push(...replaced);
      outcome.Refused.push(...failed.map(({ path, reason }) => `${path}: ${reason}`));
      outcome.notices.push(...notices);
    } catch (error) {
      if (error === signal.reason) outcome.Cancelled.push(source.path);
      else if (error instanceof NoAnswer) outcome.Unconfirmed.push(`${source.path}: no answer came, so it may have been stored.`);
      else outcome.Refused.push(`${source.path}: ${error.message}`);
    }
  }
  signal.onabort = null;
  return outcome;
}

async function upload(name, { path, file, url }, signal) {
  if (file?.size > LARGEST_MIB << 20) {
    throw new Error(`it is larger than ${LARGEST_MIB} MiB; add it with ifly-ls docs add.`);
  }
  const one = file ? { path, data: await base64(file) } : { url };
  signal.throwIfAborted();
  return call(`${OWN}/documents/upload`, { name, documents: [one] });
}

const base64 = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
  reader.onerror = () => reject(new Error("it could not be read."));
  reader.readAsDataURL(file);
});

function report(title, { notices, ...groups }) {
  const lists = Object.entries(groups).map(([fate, paths]) => paths.length &&
    h("section", { ariaLabel: fate }, h("h3", {}, `${fate} ${counted(paths.length, "document")}`),
      h(fate === "Refused" ? "ul.fault" : "ul", {}, paths.map((path) => h("li", {}, path)))));
  const box = dialog("report", title, h("h2", {}, title), lists, notices.map((notice) => h("p.notice", {}, notice)),
    h("div.actions", {}, button("Close", () => box.close(), "primary")));
}
