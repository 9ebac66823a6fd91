// The application's actions. The palette, the keyboard handler, the menu bar and Help all use this list.
import { tick } from "svelte";
import { sendRequest } from "../api/client";
import { getCurrentFile, openInCursor, revealFile } from "../features/editor/open_file";
import { openAddDialog, openClientImport } from "../features/import/open_dialog";
import { openSearchDirectoriesDialog } from "../features/projects/open_dialog";
import { setTheme } from "../features/settings/theme";
import { openVersionsDialog } from "../features/versions/open_dialog";
import { performAction, saveDraft } from "../state/changes.svelte";
import { dialogs } from "../state/dialogs.svelte";
import { draft } from "../state/draft.svelte";
import { navigation, type ViewId } from "../state/navigation.svelte";
import { probes } from "../state/probes.svelte";
import { recheckEnvironment, switchProject } from "../state/reload";
import { toasts } from "../state/toasts.svelte";
import { workspace } from "../state/workspace.svelte";
import { capitalizeWord, isMac } from "../utils/labels";

export type AppAction = {
  /** Also the id of the action's item in `src-tauri/src/app/menu.rs`, if it has one. */
  id: string;
  label: string;
  /** In the notation of `formatKeys`. */
  keys?: string;
  /** Other words by which the palette finds the action. */
  keywords?: string;
  getDetail?: () => string | undefined;
  /** Whether the palette lists the action. Defaults to `true`. */
  isListed?: () => boolean;
  run: () => unknown;
};

export const views: ViewId[] = ["servers", "problems", "secrets", "files", "history"];

export const loadPalette = () => import("../features/palette/CommandPalette.svelte");

const openHelp = (showsShortcuts: boolean) =>
  dialogs.openDialog(import("../features/help/HelpDialog.svelte"), { showsShortcuts });

const createFileAction = (id: string, label: string, keywords: string, run: typeof revealFile) => ({
  id,
  label,
  keywords,
  getDetail: () => getCurrentFile()?.path,
  run: () => {
    const file = getCurrentFile();
    return file && run(file.id);
  },
});

export const actions: AppAction[] = [
  {
    id: "palette",
    label: "Open the command palette",
    keys: "Ctrl K",
    isListed: () => false,
    run: () => dialogs.openDialog(loadPalette(), {}),
  },
  { id: "save", label: "Save", keys: "Ctrl S", isListed: () => draft.dirty, run: () => saveDraft() },
  {
    id: "add-server",
    label: "Add server…",
    keys: "Ctrl N",
    keywords: "new create paste install registry",
    run: () => openAddDialog(),
  },
  { id: "import", label: "Import from another client…", keywords: "claude codex", run: openClientImport },
  {
    id: "test-all",
    label: "Test all",
    keywords: "servers connect",
    isListed: () => !probes.running,
    run: () => probes.start("all", () => draft.dirty || navigation.showView("servers")),
  },
  { id: "cancel-tests", label: "Cancel testing", isListed: () => probes.running, run: () => probes.cancel() },
  {
    id: "fix-all",
    label: "Fix all safe problems…",
    keywords: "repair",
    isListed: () => Boolean(workspace.overview?.errorCount || workspace.overview?.warningCount),
    run: async () =>
      (await navigation.confirmNavigation()) && performAction({ kind: "fixAllSafe" }, { review: true }),
  },
  {
    id: "updates",
    label: "Check for updates…",
    keywords: "outdated packages",
    run: () => openVersionsDialog(),
  },
  { id: "pin", label: "Pin versions…", keywords: "unpinned packages", run: () => openVersionsDialog() },
  {
    id: "undo",
    label: "Undo the last change",
    keys: "Ctrl Z",
    keywords: "revert",
    isListed: () => !draft.dirty,
    run: undoLastChange,
  },
  { id: "filter", label: "Filter servers", keys: "Ctrl F", keywords: "find search", run: focusFilter },
  createFileAction("open-in-cursor", "Open in Cursor", "editor file", openInCursor),
  createFileAction("reveal-file", "Reveal the file", "show finder explorer manager folder", revealFile),
  {
    id: "recheck",
    label: "Recheck",
    keywords: "problems environment reload refresh",
    run: recheckEnvironment,
  },
  ...views.map((view, index) => ({
    id: view,
    label: `Go to ${capitalizeWord(view)}`,
    keys: `Ctrl ${index + 1}`,
    run: () => navigation.showView(view),
  })),
  {
    id: "tools",
    label: "All tools",
    keywords: "table tokens permissions",
    run: () => navigation.showView("tools"),
  },
  {
    id: "setup",
    label: "Set-up checklist",
    keywords: "setup missing clone",
    isListed: () => !workspace.overview?.allProjects,
    run: () => navigation.showView("setup"),
  },
  {
    id: "back",
    label: "Back to All projects",
    keys: "Alt Left",
    isListed: () => navigation.isInEditorOfAllProjects,
    run: () => navigation.isInEditorOfAllProjects && navigation.returnToOrigin(),
  },
  {
    id: "all-projects",
    label: "All projects",
    keywords: "open",
    run: () => switchProject(() => sendRequest("openAllProjects")),
  },
  {
    id: "open-project",
    label: "Open folder…",
    keys: "Ctrl O",
    keywords: "project directory",
    run: () => sendRequest("chooseProjectDirectory"),
  },
  { id: "open-workspace", label: "Open workspace…", run: () => sendRequest("chooseCodeWorkspace") },
  { id: "search-directories", label: "Search directories…", run: openSearchDirectoriesDialog },
  {
    id: "settings",
    label: "Settings…",
    keys: "Ctrl ,",
    keywords: `preferences options registry timeout ${isMac ? "install command line" : ""}`,
    run: () => dialogs.openDialog(import("../features/settings/SettingsDialog.svelte"), {}),
  },
  ...(["light", "dark", "system"] as const).map((theme) => ({
    id: `theme-${theme}`,
    label: `Use the ${theme} theme`,
    keywords: "appearance mode",
    run: () => setTheme(theme),
  })),
  {
    id: "manual",
    label: "Manual",
    keys: "F1",
    keywords: "help docs documentation",
    run: () => openHelp(false),
  },
  {
    id: "shortcuts",
    label: "Keyboard shortcuts",
    keys: "Ctrl /",
    keywords: "help keys",
    run: () => openHelp(true),
  },
  { id: "open-log", label: "Open the log", keywords: "help debug", run: () => sendRequest("openLog") },
  {
    id: "quit",
    label: "Quit",
    keys: "Ctrl Q",
    keywords: "exit",
    run: async () => (await navigation.confirmNavigation()) && sendRequest("quit"),
  },
];

export const runAction = (id: string) => actions.find((action) => action.id === id)?.run();

async function undoLastChange() {
  await draft.flushInput();
  // With a dirty draft, undo would revert a committed change instead of the latest edit.
  if (draft.dirty) toasts.show({ title: "Save or discard your edits before you undo.", failed: true });
  else await performAction({ kind: "undo" });
}

async function focusFilter() {
  await navigation.showView("servers");
  await tick();
  const filter = document.querySelector<HTMLInputElement>("#filter");
  filter?.focus();
  filter?.select();
}
