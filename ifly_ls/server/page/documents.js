import { OWN, call, collections } from "./api.js";
import { view } from "./code.js";
import { ask, button, counted, dialog, empty, field, h, toast } from "./dom.js";
import { shelf } from "./shelf.js";

const section = document.querySelector("#documents");
const KINDS = ".md,.markdown,.mdx,.txt,.text,.rst,.adoc,.html,.htm,.xhtml,.pdf,.docx";
const LARGEST_MIB = 23; // in base64 that just fits into a request

export const show = shelf(section, {
  load: collections,
  noun: "document",
  nothing: empty("No documents yet", "Add design documents, manuals or web pages to search them and ask about them."),
  searchLink: (one) => `#search?in=documents&collection=${one.id}`,
  actions: (one) => [button("Files", () => listFiles(one)), one.owned && button("Add", () => add(one.name))],
});

section.querySelector(".add").onclick = () => add("");

const add = (name) => ask({
  title: "Add documents",
  body: [
    field("Collection", { name: "collection", required: true, value: name, placeholder: "design" },
      "A document that is already in it is updated."),
    field("Files", { name: "files", type: "file", multiple: true, accept: KINDS }),
    field("Or a web page", { name: "url", type: "url", placeholder: "https://wiki.example.com/design" }),
  ],
  verb: "Add",
  async submit({ collection, files, url }, tell) {
    const sources = [...files.files, url.value].filter(Boolean);
    if (!sources.length) throw new Error("Choose files, or give a page’s address.");
    const faults = [];
    for (const [at, source] of sources.entries()) {
      tell(`Adding ${at + 1} of ${sources.length}…`);
      await upload(collection.value.trim(), source).catch((error) =>
        faults.push(`${source.name ?? source}: ${error.message}`));
    }
    await show();
    const summary = `Added ${counted(sources.length - faults.length, "document")}.`;
    if (faults.length) throw new Error([summary, ...faults].join("\n"));
    toast(summary);
  },
});

async function upload(name, source) {
  const isFile = source instanceof File;
  if (isFile && source.size > LARGEST_MIB << 20) {
    throw new Error(`it is larger than ${LARGEST_MIB} MiB; add it with ifly-ls docs add.`);
  }
  const one = isFile ? { path: source.name, data: await base64(source) } : { path: source, url: source };
  const { failed } = await call(`${OWN}/documents/upload`, { name, documents: [one] });
  if (failed.length) throw new Error(failed[0].reason);
}

const base64 = (file) => new Promise((resolve, reject) => {
  const reader = new FileReader();
  reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
  reader.onerror = () => reject(new Error("it could not be read."));
  reader.readAsDataURL(file);
});

async function listFiles({ id, name, owned }) {
  const { files } = await call(`${OWN}/collections/manifest`, { id });
  const rows = Object.keys(files).sort().map((path) => {
    const remove = () => call(`${OWN}/collections/remove`, { id, paths: [path] }).then(() => row.remove()).then(show);
    const row = h("li.bar", {}, h("span.path", {}, path), button("Open", () => view(id, path)), owned && button("Remove", remove));
    return row;
  });
  const bar = h("div.bar", {}, h("strong.path", {}, name), button("Close", () => box.close()));
  const box = dialog("files", name, bar, h("ul", {}, rows));
}
