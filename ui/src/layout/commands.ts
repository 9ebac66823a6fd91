// Handlers for keyboard shortcuts, native menu items and backend events.
import { sendRequest } from "../api/client";
import type { AppEvent } from "../bindings/AppEvent";
import { importPendingFile, openAddDialog } from "../features/import/open_dialog";
import { navigation } from "../state/navigation.svelte";
import { refreshWorkspace, switchProject } from "../state/reload";
import { cursorStatuses } from "../state/cursor_statuses.svelte";
import { dialogs } from "../state/dialogs.svelte";
import { toasts } from "../state/toasts.svelte";
import { probes } from "../state/probes.svelte";
import { projects } from "../state/projects.svelte";
import { workspace } from "../state/workspace.svelte";
import { capitalizeWord, isMac } from "../utils/labels";
import { actions, loadPalette, runAction } from "./actions";

export async function handleBackendEvent(event: AppEvent): Promise<unknown> {
  switch (event.kind) {
    case "workspaceChanged":
      return refreshWorkspace();
    case "projectsChanged":
      await projects.refresh();
      // The overview of All projects has the totals of the scan.
      return workspace.overview?.allProjects && !projects.isScanning && refreshWorkspace();
    case "cursorStateChanged":
      return cursorStatuses.refresh();
    case "probeProgressChanged":
      return probes.refresh();
    case "projectPending":
      dialogs.dismissAll();
      return switchProject(() => sendRequest("openPendingProject"));
    case "importFilePending":
      return importPendingFile();
    case "quitRequested":
      return runAction("quit");
    case "menuItemActivated":
      return handleAction(event.id);
    case "menuCommandFailed":
      return toasts.showError(event.error);
    default:
      return event satisfies never;
  }
}

export function handleShortcut(event: KeyboardEvent) {
  // Preload the palette, so that text typed right after Ctrl K cannot reach the focused field.
  if (event.key === (isMac ? "Meta" : "Control")) void loadPalette();
  if (event.defaultPrevented) return;
  const isInField = isTextField(event.target);
  if (event.key === "Escape" && !isInField && dialogs.stack.length === 0) toasts.dismiss();
  const keys = describeKeys(event);
  const id = actions.find((action) => action.keys === keys)?.id;
  // A text field has its own commands for the keys of these two actions.
  if (!id || (isInField && (id === "undo" || id === "back"))) return;
  if (dialogs.stack.length > 0 && id !== "palette") return;
  event.preventDefault();
  if (!event.repeat) void handleAction(id);
}

/** Returns the keys of `event` in the notation of `AppAction.keys`. */
function describeKeys({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent) {
  // Some layouts need Shift for punctuation. On a non-Latin layout, use the physical key code.
  const isPunctuation = key === "," || key === "/";
  const name = isPunctuation || /^\w+$/.test(key) ? key : code;
  const modifiers = [
    (isMac ? metaKey : ctrlKey) && "Ctrl",
    altKey && "Alt",
    shiftKey && !isPunctuation && "Shift",
  ];
  return [...modifiers.filter(Boolean), capitalizeWord(name.replace(/^(Key|Digit|Arrow)/, ""))].join(" ");
}

/** Runs the action `id` of a shortcut or a menu item, unless a dialog is open. */
function handleAction(id: string) {
  const focused = document.activeElement;
  if (id === "undo" && isTextField(focused)) return undoTextEdit(focused);
  if (id === "palette" && focused?.closest("[data-palette]")) return focused.closest("dialog")?.close();
  return dialogs.stack.length === 0 && runAction(id);
}

function undoTextEdit(field: Element | null) {
  // CodeMirror has its own history, and handles this event. Other fields use the webview's history.
  const event = new InputEvent("beforeinput", { inputType: "historyUndo", bubbles: true, cancelable: true });
  if (field?.dispatchEvent(event)) document.execCommand("undo");
}

/** Opens the Add server dialog with text that is pasted outside any input. */
export function handlePaste(event: ClipboardEvent) {
  const text = event.clipboardData?.getData("text/plain");
  if (!text?.trim() || isInputEvent(event) || dialogs.stack.length > 0 || navigation.view !== "servers")
    return;
  event.preventDefault();
  void openAddDialog({ source: { kind: "text", text } });
}

/** Suppresses the webview's default context menu, whose Reload and Back items do not apply. */
export function handleContextMenu(event: MouseEvent) {
  if (!isInputEvent(event) && getSelection()?.isCollapsed) event.preventDefault();
}

const isInputEvent = ({ target }: Event) =>
  target instanceof Element && target.closest("input, textarea, .cm-editor") !== null;

const isTextField = (target: EventTarget | null) =>
  target instanceof Element &&
  target.closest("input:not([type=checkbox], [type=radio]), textarea, .cm-editor") !== null;
