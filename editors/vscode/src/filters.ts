/** The buttons at the top of a search box. What they choose lasts until the window closes. */
import * as vscode from "vscode";
import { withoutIcons } from "./messages";
import { listRepositories } from "./repositories";
import { Server } from "./server";

interface Choice extends vscode.QuickPickItem {
  id: string;
}

export class Filter implements vscode.QuickInputButton {
  readonly iconPath: vscode.ThemeIcon;
  chosen: Choice[] = [];

  constructor(
    readonly tooltip: string,
    icon: string,
    private readonly choices: (server: Server) => Promise<Choice[]>,
  ) {
    this.iconPath = new vscode.ThemeIcon(icon);
  }

  get ids(): string[] {
    return this.chosen.map(({ id }) => id);
  }

  /** Forgets a folder or repository that has been removed since it was chosen. */
  async refresh(server: Server): Promise<void> {
    const choices = this.chosen.length ? await this.choices(server).catch(() => this.chosen) : [];
    this.chosen = choices.filter(({ id }) => this.ids.includes(id));
  }

  async choose(server: Server): Promise<void> {
    const choices = (await this.choices(server)).map((choice) => ({
      ...choice,
      label: withoutIcons(choice.label),
      picked: this.ids.includes(choice.id),
    }));
    this.chosen = (await vscode.window.showQuickPick(choices, { title: this.tooltip, canPickMany: true })) ?? this.chosen;
  }
}

type Languages = { list: string[]; indexed: { id: string; title: string }[] };

/** Each search has its own, so that a choice in one does not narrow another. */
export function languageFilter(): Filter {
  return new Filter("Filter by language", "code", async (server) => {
    const { list, indexed } = await server.execute<Languages>("ifly.languages");
    const others = list.filter((name) => !indexed.some(({ id }) => id === name));
    return [
      ...indexed.map(({ id, title }) => ({ id, label: title })),
      ...others.map((id) => ({ id, label: id, description: "not in this workspace" })),
    ];
  });
}

export const repositories = new Filter("Filter by repository or folder", "repo", async (server) => {
  const { folders } = await server.execute<{ folders: { id: string; name: string; uri: string }[] }>("ifly.status");
  return [
    ...folders.map(({ id, name, uri }) => ({ id, label: name, description: vscode.Uri.parse(uri).fsPath })),
    ...(await listRepositories(server)).map(({ id, name, repoUrl }) => ({ id, label: name, description: repoUrl })),
  ];
});

export const matching = new Filter("How to match", "regex", async () => [
  { id: "regex", label: "Regular expression" },
  { id: "word", label: "Whole word" },
  { id: "ignoreCase", label: "Ignore case" },
]);
