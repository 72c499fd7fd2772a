/** The index, added and team repositories, and uploads to the team. */
import * as vscode from "vscode";
import { notify, reworded, withoutIcons } from "./messages";
import { Server } from "./server";

interface Repository {
  id: string;
  name: string;
  repoUrl: string;
  status: number;
  state: string;
  message: string;
}

/** An added repository's id, or the folder whose remote is meant. */
type Named = { repo?: string; root?: string };

interface Outcome {
  message: string;
  notices?: string[];
}

const TOKEN_WANTED = -3;

export async function listRepositories(server: Server): Promise<Repository[]> {
  return (await server.execute<{ repositories: Repository[] }>("ifly.repo.list")).repositories;
}

function working<T>(server: Server, title: string, command: string, argument: object = {}): Thenable<T> {
  const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
  return vscode.window.withProgress(options, (_, cancel) => server.execute<T>(command, argument, cancel));
}

async function report(server: Server, command: string, argument: object): Promise<void> {
  const repository = await working<Repository>(server, "Asking the repository", `ifly.repo.${command}`, argument);
  const { id, name, repoUrl, state, status, message } = repository;
  const sentence = `${name || repoUrl}: ${state}. ${message}`;
  const actions = status === TOKEN_WANTED && id ? { "Enter a token": () => enterToken(server, { repo: id }) } : undefined;
  notify(status >= 0 ? "information" : "warning", sentence, actions);
}

function tell({ message, notices = [] }: Outcome): void {
  notify(notices.length ? "warning" : "information", reworded([message, ...notices].join(" ")));
}

async function enterToken(server: Server, named: Named): Promise<void> {
  const token = await vscode.window.showInputBox({ title: "Access token", password: true, ignoreFocusOut: true });
  if (token) {
    await report(server, "token", { ...named, token });
  }
}

/** Asks only if there are several. */
async function chooseFolder(placeHolder: string): Promise<vscode.Uri | undefined> {
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (!folders.length) {
    throw new Error("Open a folder first.");
  }
  return (folders.length > 1 ? await vscode.window.showWorkspaceFolderPick({ placeHolder }) : folders[0])?.uri;
}

async function addedChoices(server: Server) {
  return (await listRepositories(server)).map(({ id, name, state, repoUrl }) => ({
    named: { repo: id } as Named,
    label: withoutIcons(name),
    description: withoutIcons(`${state} · ${repoUrl}`),
  }));
}

async function onRepository(server: Server, action: (named: Named) => Promise<void>): Promise<void> {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => ({
    named: { root: uri.fsPath },
    label: withoutIcons(name),
    description: "the remote of this folder",
  }));
  const choice = await vscode.window.showQuickPick([...(await addedChoices(server)), ...folders], { title: "Repository" });
  if (choice) {
    await action(choice.named);
  }
}

export async function authorise(server: Server): Promise<void> {
  const url = await vscode.window.showInputBox({
    title: "Authorise a repository for indexing",
    prompt: "Its HTTP or HTTPS address. Leave it empty for this workspace's own.",
    ignoreFocusOut: true,
  });
  const folder = url?.trim() === "" && (await chooseFolder("Whose repository?"));
  if (url?.trim() || folder) {
    await report(server, "add", folder ? { root: folder.fsPath } : { url: url?.trim() });
  }
}

export const showRepository = (server: Server) => onRepository(server, (named) => report(server, "status", named));
export const reindexRepository = (server: Server) => onRepository(server, (named) => report(server, "reindex", named));
export const replaceToken = (server: Server) => onRepository(server, (named) => enterToken(server, named));

export async function removeRepository(server: Server): Promise<void> {
  const choices = await addedChoices(server);
  if (!choices.length) {
    throw new Error("No repository has been added.");
  }
  const choice = await vscode.window.showQuickPick(choices, { title: "Remove a repository" });
  const options = { modal: true, detail: "Its text and its index are deleted; on a team server, for everyone." };
  if (choice && (await vscode.window.showWarningMessage(`Remove ${choice.label}?`, options, "Remove"))) {
    const { name } = await server.execute<Repository>("ifly.repo.remove", choice.named);
    tell({ message: `Removed ${name}.` });
  }
}

export async function reindex(server: Server): Promise<void> {
  type Counts = Record<"files" | "added" | "modified" | "deleted", number> & { notices: string[] };
  const { files, added, modified, deleted, notices } = await working<Counts>(server, "Indexing", "ifly.reindex");
  tell({ message: `${files} files indexed: ${added} added, ${modified} modified, ${deleted} deleted.`, notices });
}

export async function consent(server: Server): Promise<void> {
  const choices = [
    { agree: true, label: "Upload", detail: "Saved files of this repository go to the team server, to be searched." },
    { agree: false, label: "Do not upload", detail: "Nothing more is sent from this repository." },
  ];
  const uri = (await chooseFolder("For which folder?"))?.toString();
  const choice = uri && (await vscode.window.showQuickPick(choices, { title: "Uploads to the team server" }));
  if (choice) {
    tell(await server.execute("ifly.team.consent", { agree: choice.agree, uri }));
  }
}

export async function push(server: Server): Promise<void> {
  const uri = (await chooseFolder("Upload which folder?"))?.toString();
  if (uri) {
    tell(await working(server, "Uploading", "ifly.push", { uri }));
  }
}
