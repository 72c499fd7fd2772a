/** Questions, each answered in a tab of its own whose sources can be clicked. */
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import MarkdownIt from "markdown-it";
import * as vscode from "vscode";
import { goTo } from "./hits";
import { messageOf, reporting, reworded } from "./messages";
import { ANSWER_VIEW, isPage, pageColumn, Report } from "./pages";
import { currentPlace, selectedPlace } from "./places";
import { Server } from "./server";

const LONGEST_TITLE = 30;
const WEB_LINK = /^https?:\/\//;
const FILE_LINK = /^(file:\/\/\/|ifly:\/\/)/;
const PATH_LINK = /^(?!\/\/)[^:#]+(:\d[\d:-]*)?(#.*)?$/; // as a model writes it: src/app.ts:12

// A model's text loads nothing and runs nothing: no HTML, no pictures, no commands.
const markdown = new MarkdownIt().disable("image");
markdown.validateLink = (url) => [WEB_LINK, FILE_LINK, PATH_LINK].some((kind) => kind.test(url));
const { escapeHtml } = markdown.utils;
const { fence } = markdown.renderer.rules;
markdown.renderer.rules.fence = (...token) => `<div class="code"><button>Copy</button>${fence!(...token)}</div>`;

const STYLE = `
  body { max-width: 52em; padding: 8px 24px 32px; font-size: 14px; line-height: 1.6; overflow-wrap: anywhere; }
  h1 { font-size: 1.4em; line-height: 1.3; }
  pre { padding: 12px; overflow: auto; background: var(--vscode-textCodeBlock-background); border-radius: 4px; }
  pre code { padding: 0; color: var(--vscode-editor-foreground); background: none; }
  .code { position: relative; }
  .code button { position: absolute; top: 6px; right: 6px; padding: 2px 10px; border: 0; border-radius: 4px; cursor: pointer;
    color: var(--vscode-button-foreground); background: var(--vscode-button-background); }
  blockquote { margin: 12px 0; padding: 1px 12px; border-left: 4px solid var(--vscode-textBlockQuote-border); }
  td, th { padding: 2px 12px 2px 0; text-align: left; }`;

// The page keeps what it shows, so that it is there again after a reload.
const SCRIPT = `
  const host = acquireVsCodeApi();
  document.body.innerHTML = host.getState()?.kept ?? "";
  addEventListener("message", ({ data }) => {
    document.body.innerHTML = data.shown;
    host.setState({ kept: data.kept });
  });
  addEventListener("click", (event) => {
    const link = event.target.closest("a")?.getAttribute("href");
    if (link && !${WEB_LINK}.test(link)) {
      event.preventDefault();
      event.stopPropagation();
      host.postMessage({ link });
    } else if (event.target.matches(".code button")) {
      host.postMessage({ code: event.target.nextElementSibling.textContent });
      event.target.textContent = "Copied";
    }
  }, true);`;

export class Answers implements vscode.WebviewPanelSerializer {
  constructor(private readonly server: Server) {}

  async deserializeWebviewPanel(panel: vscode.WebviewPanel): Promise<void> {
    prepare(panel);
  }

  async prompt(): Promise<void> {
    const question = await vscode.window.showInputBox({
      title: selectedPlace() ? "Ask about the selection" : "Ask about the project",
      prompt: "To name a source, add a word such as @gitDiff:main, @gitHistory, @overview or @docKnowledge.",
      ignoreFocusOut: true,
    });
    if (question?.trim()) {
      await this.ask(question.trim());
    }
  }

  async askWhy(): Promise<void> {
    if (!selectedPlace()) {
      throw new Error("Select the lines to ask about.");
    }
    await this.ask("Why is this written so?", ["gitHistory"]);
  }

  /** Closing the tab stops the answer. */
  async ask(question: string, sources: string[] = []): Promise<void> {
    const argument = { question, sources, uri: currentPlace()?.uri, range: selectedPlace()?.range };
    const title = question.length > LONGEST_TITLE ? `${question.slice(0, LONGEST_TITLE)}…` : question;
    const options = { enableScripts: true, enableForms: false, enableFindWidget: true, retainContextWhenHidden: true };
    const panel = vscode.window.createWebviewPanel(ANSWER_VIEW, title, pageColumn(), { ...options, localResourceRoots: [] });
    prepare(panel);
    const closed = new vscode.CancellationTokenSource();
    panel.onDidDispose(() => closed.cancel());

    const note = (text: string) => `<blockquote><p>${escapeHtml(text)}</p></blockquote>`;
    const show = (body: string, isWhole: boolean) => {
      const html = `<h1>${escapeHtml(question)}</h1>${body}`;
      const unfinished = { shown: `${html}<p>…</p>`, kept: html + note("A reload cut this answer short.") };
      return closed.token.isCancellationRequested || panel.webview.postMessage(isWhole ? { shown: html, kept: html } : unfinished);
    };
    const token = randomUUID();
    let streamed = "";
    const listening = this.server.streamed.event(
      (piece) => piece.token === token && show(markdown.render((streamed += piece.text)), false),
    );
    show("", false);
    try {
      const { text, notices } = await this.server.execute<Report>("ifly.editor.answerText", argument, closed.token, token);
      show(notices.map(reworded).map(note).join("") + markdown.render(text), true);
    } catch (error) {
      show(markdown.render(streamed) + note(messageOf(error)), true);
    } finally {
      listening.dispose();
    }
  }
}

function prepare({ webview }: vscode.WebviewPanel): void {
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'`;
  webview.html = `<!doctype html><html><head><meta http-equiv="Content-Security-Policy" content="${policy}">
    <style>${STYLE}</style></head><body><script nonce="${nonce}">${SCRIPT}</script></body></html>`;
  webview.onDidReceiveMessage(({ link, code }) =>
    reporting(() => (link ? openSource(link) : vscode.env.clipboard.writeText(code))),
  );
}

/** In a column of code, so that the answer stays in view. */
async function openSource(link: string): Promise<void> {
  const [, file, row] = /^(.*?)(?:(?:#L?|:)(\d+)[\dL:-]*|#.*)?$/.exec(link)!;
  const uri = FILE_LINK.test(file) ? file : await findFile(decodeURIComponent(file));
  const column = vscode.window.tabGroups.all.find((group) => !group.tabs.some(isPage))?.viewColumn;
  const startRow = Math.max(1, parseInt(row) || 1);
  return goTo({ uri, startRow, endRow: startRow }, column ?? vscode.ViewColumn.Beside);
}

/** A model gives a path from some folder's root, or only the end of one. */
async function findFile(path: string): Promise<string> {
  const roots = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri);
  const absolute = isAbsolute(path) ? [vscode.Uri.file(path)] : [];
  const exact = [...roots.map((root) => vscode.Uri.joinPath(root, path)), ...absolute].find(({ fsPath }) => existsSync(fsPath));
  const found = exact ?? (await vscode.workspace.findFiles(`**/${path.replace(/^\.?\//, "")}`, "**/node_modules/**", 1))[0];
  if (!found) {
    throw new Error(`The answer names ${path}, but this workspace has no such file.`);
  }
  return found.toString();
}
