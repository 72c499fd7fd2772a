/** What VS Code needs besides the server's suggestions, so that Tab does what the screen shows. */
import * as vscode from "vscode";
import { Middleware } from "vscode-languageclient/node";
import { closeBrackets } from "./brackets";
import { NextEdit } from "./next-edit";

const ACCEPTED = "iflyLs.suggestionAccepted";

export const followAccepts = () => vscode.commands.registerCommand(ACCEPTED, closeBrackets);

export function greyText(nextEdit: NextEdit): Middleware["provideInlineCompletionItems"] {
  return async (document, position, context, cancel, next) => {
    const isAsked = context.triggerKind === vscode.InlineCompletionTriggerKind.Invoke;
    if (!isAsked && (await nextEdit.wantsTab())) {
      return [];
    }
    const found = await next(document, position, context, cancel);
    const items = Array.isArray(found) ? found : (found?.items ?? []);
    for (const item of items) {
      // Beside a menu, an item begins with what is typed already.
      const typed = position.character - (item.range?.start.character ?? position.character);
      item.command = { command: ACCEPTED, title: "", arguments: [String(item.insertText).slice(typed)] };
    }
    if (!cancel.isCancellationRequested) {
      // A menu would get the Tab, and insert less than is shown. Our key binding takes it instead.
      void vscode.commands.executeCommand("setContext", "iflyLs.suggesting", items.length > 0);
    }
    return items;
  };
}
