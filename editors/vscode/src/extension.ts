import * as vscode from "vscode";
import { Answers } from "./answers";
import { followAccepts, greyText } from "./grey-text";
import { reporting } from "./messages";
import { NextEdit } from "./next-edit";
import { ANSWER_VIEW, Pages, SCHEMES } from "./pages";
import { followEdits, Place } from "./places";
import * as repositories from "./repositories";
import { grep, references, search, similar } from "./search";
import { Server } from "./server";
import { StatusBar } from "./status-bar";

let server: Server;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new Server(context.workspaceState);
  const nextEdit = new NextEdit(server);
  server.suggest = greyText(nextEdit);
  const answers = new Answers(server);
  const pages = new Pages(server);
  const statusBar = new StatusBar(server);

  // Named iflyLs.*, since the language client registers the server's own ifly.* commands.
  const commands: Record<string, (place?: Place) => unknown> = {
    search: () => search(server),
    similar: (place) => similar(server, place),
    grep: () => grep(server),
    references: () => references(server),
    map: () => pages.showMap(),
    ask: () => answers.prompt(),
    askWhy: () => answers.askWhy(),
    review: () => answers.ask("Review my uncommitted changes", ["gitDiff"]),
    overview: () => answers.ask("What is this project, and how is it organised?", ["overview"]),
    showPrompt: () => pages.showPrompt(),
    status: () => pages.showStatus(),
    menu: () => statusBar.showMenu(),
    pause: () => server.pause(!server.paused),
    toggleLanguage: () => statusBar.toggleLanguage(),
    reindex: () => repositories.reindex(server),
    restart: () => server.restart(),
    "repo.add": () => repositories.authorise(server),
    "repo.status": () => repositories.showRepository(server),
    "repo.reindex": () => repositories.reindexRepository(server),
    "repo.token": () => repositories.replaceToken(server),
    "repo.remove": () => repositories.removeRepository(server),
    "team.consent": () => repositories.consent(server),
    "team.push": () => repositories.push(server),
  };

  context.subscriptions.push(
    statusBar,
    followEdits(),
    followAccepts(),
    nextEdit,
    vscode.window.registerWebviewPanelSerializer(ANSWER_VIEW, answers),
    ...SCHEMES.map((scheme) => vscode.workspace.registerTextDocumentContentProvider(scheme, pages)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("ifly.server")) {
        void server.restart();
      } else if (change.affectsConfiguration("ifly")) {
        void server.sendSettings();
      }
    }),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`iflyLs.${name}`, (place) => reporting(() => run(place))),
    ),
  );
  await server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
