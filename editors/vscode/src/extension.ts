import * as vscode from "vscode";
import { Pages } from "./pages";
import * as repositories from "./repositories";
import { search, similar } from "./search";
import { messageOf, Place, Server } from "./server";
import { StatusBar } from "./status-bar";

let server: Server;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  server = new Server();
  const pages = new Pages(server);
  const statusBar = new StatusBar(server);

  // Named iflyLs.*, since the language client registers the server's own ifly.* commands.
  const commands: Record<string, (place?: Place) => unknown> = {
    search: () => search(server),
    similar: (place) => similar(server, place),
    ask: () => pages.ask(),
    showPrompt: () => pages.showPrompt(),
    status: () => pages.showStatus(),
    menu: () => statusBar.showMenu(),
    pause: () => statusBar.togglePause(),
    toggleLanguage: () => statusBar.toggleLanguage(),
    reindex: () => repositories.reindex(server),
    restart: () => server.restart(),
    "repo.add": () => repositories.authorise(server),
    "repo.status": () => repositories.showRepository(server),
    "repo.reindex": () => repositories.reindexRepository(server),
    "repo.token": () => repositories.replaceToken(server),
    "team.consent": () => repositories.consent(server),
    "team.push": () => repositories.push(server),
  };

  context.subscriptions.push(
    statusBar,
    vscode.workspace.registerTextDocumentContentProvider("ifly", pages),
    vscode.workspace.registerTextDocumentContentProvider("ifly-page", pages),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("ifly.server")) {
        void server.restart();
      } else if (change.affectsConfiguration("ifly")) {
        void server.sendSettings();
      }
    }),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`iflyLs.${name}`, async (place) => {
        try {
          await run(place);
        } catch (error) {
          void vscode.window.showErrorMessage(messageOf(error));
        }
      }),
    ),
  );
  await server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return server?.stop();
}
