import { sendRequest } from "../api/client";
import { toErrorView } from "../api/errors";
import type { DraftTarget } from "../bindings/DraftTarget";

import type { FindingView } from "../bindings/FindingView";
import type { FileId } from "../bindings/FileId";
import type { ServerId } from "../bindings/ServerId";
import { isSameServer } from "../utils/server_id";
import { draft } from "./draft.svelte";
import { toasts } from "./toasts.svelte";
import { createQueue } from "./queue";
import { workspace } from "./workspace.svelte";

export type ViewId = "servers" | "problems" | "secrets" | "files" | "history" | "tools" | "setup";

/** Opens a new server in the global file. Call it only inside `enqueueTask`, so that the overview is loaded. */
function openGlobalDraft() {
  const file = workspace.findScopeFile("global");
  if (!file) throw new Error("The overview has no global file.");
  return sendRequest("openDraft", { target: { kind: "new", fileId: file.id } });
}

/** The current location: the view, its selected server or file, and the draft that edits it. */
class NavigationStore {
  view = $state<ViewId>("servers");
  /** The selected server, or `null` if a new server is being edited or there are no servers. */
  selected = $state.raw<ServerId | null>(null);
  fileId = $state<FileId | null>(null);
  /** In All projects, the view from which the current entry or file was opened. */
  originView = $state<ViewId>("servers");
  /** The initial caret position for the next editor that opens, or the search text for the Tools tab. */
  focusTarget = $state.raw<{ pointer: string } | { line: number } | { toolName: string } | null>(null);

  /** Serializes navigations and refreshes, so that each reads the draft of the current selection. */
  readonly enqueueTask = createQueue();
  /** The number of queued navigations. While nonzero, navigation to the current location is not skipped. */
  #pendingNavigationCount = 0;
  /** The number of navigations requested so far, by which a slow operation detects one. */
  navigationCount = 0;

  /** Opens the unsaved draft dialog. Resolves to `true` once the draft is saved or discarded. */
  promptUnsavedDraft: () => Promise<unknown> = async () => false;

  /** Whether All projects displays one project's entry or file. */
  get isInEditorOfAllProjects() {
    if (!workspace.overview?.allProjects) return false;
    const hasEntry = this.selected !== null || draft.view?.target.kind === "new";
    return this.view === "files" || (this.view === "servers" && hasEntry);
  }

  /** Selects the initial location in a newly loaded project. Call it only inside `enqueueTask`. */
  async resetLocation({ isStartup }: { isStartup: boolean }) {
    const isSingleProject = !workspace.overview?.allProjects;
    const invalidFile = isSingleProject ? workspace.invalidFile : undefined;
    this.selected = isSingleProject ? (workspace.rows[0]?.id ?? null) : null;
    this.originView = "servers";
    this.fileId =
      (invalidFile ?? workspace.findScopeFile("project") ?? workspace.findScopeFile("global"))?.id ?? null;
    // Paint the server list before loading the editor, to reduce perceived startup time.
    if (isStartup && !invalidFile)
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const view = !isSingleProject && this.view === "files" ? "servers" : this.view;
    await this.#activateView(invalidFile ? "files" : view);
  }

  /**
   * Updates the selection to match the draft after a reload. `rowIndex` is the selection's index before the
   * reload. Call only inside `enqueueTask`.
   */
  async reconcileLocation(rowIndex: number) {
    const file = workspace.findFile(this.fileId);
    if (!draft.dirty && (draft.view?.isDeleted || !file?.error)) await this.#resumeDraft();

    const target = draft.view?.isDeleted ? undefined : draft.view?.target;
    if (target?.kind === "new") return;
    this.selected = target?.kind === "server" ? target.server : this.#findNextSelection(rowIndex);
    if (!target) await this.#activateView(this.view);
  }

  async showView(view: ViewId) {
    if (view === "files" && draft.fileIdToRepair) return this.repairFile();
    if (view === "servers" && draft.view?.hasSuspendedDraft) return void (await this.#exitRepairMode());
    if (workspace.overview?.allProjects && !this.#isCurrentView(view))
      await this.#navigateTo(view, () => (this.selected = null));
    else if (!this.#isCurrentView(view))
      await this.#navigateTo(view, () => (this.selected ??= this.#findNextSelection(0)));
  }

  returnToOrigin() {
    return this.#navigateTo(this.originView, () => (this.selected = null));
  }

  /** Opens an entry of any project. `projectFileId` selects the project in which to open a global entry. */
  async showServer(server: ServerId, pointer?: string, projectFileId = server.fileId) {
    if (this.#isCurrentView("servers") && isSameServer(server, this.selected)) return;
    await this.#navigateTo(
      "servers",
      async () => {
        if (!workspace.findFile(projectFileId)) await this.#openFileProject(projectFileId);
        this.selected = server;
      },
      pointer === undefined ? null : { pointer },
    );
  }

  async showFile(fileId: FileId, line?: number) {
    if (draft.fileIdToRepair === fileId) return this.repairFile();
    if (this.#isCurrentView("files") && this.fileId === fileId) return;
    await this.#navigateTo(
      "files",
      async () => {
        if (!workspace.findFile(fileId)) await this.#openFileProject(fileId);
        this.fileId = fileId;
      },
      line === undefined ? null : { line },
    );
  }

  /** Navigates to the form field at `pointer` if `server` is set, otherwise to `line` of the file. */
  showInFile({ server, fileId, pointer, line }: Pick<FindingView, "server" | "fileId" | "pointer" | "line">) {
    // Strip the first two pointer segments: the root key and the server name.
    return server
      ? this.showServer(server, pointer.replace(/^(\/[^/]*){2}/, ""))
      : this.showFile(fileId, line);
  }

  async addServer(open = openGlobalDraft) {
    this.navigationCount++;
    if (!(await this.confirmNavigation())) return;
    await this.enqueueTask(async () => {
      if (!this.isInEditorOfAllProjects) this.originView = this.view;
      await draft.replaceWith(open);
      [this.view, this.selected, this.focusTarget] = ["servers", null, null];
    });
  }

  /**
   * Opens the invalid file that blocks saving the draft. The draft is suspended until the file parses or the
   * user navigates away.
   */
  repairFile() {
    return this.enqueueTask(async () => {
      await draft.replaceWith(() => sendRequest("editDraft", { edit: { kind: "suspend" } }));
      const target = draft.view?.target;
      if (target?.kind === "file")
        [this.view, this.fileId, this.focusTarget] = ["files", target.fileId, null];
    });
  }

  cancelNewServer() {
    return this.enqueueTask(() => {
      this.selected = this.#findNextSelection(0);
      return this.#activateView("servers");
    });
  }

  /** Prompts to save or discard a dirty draft. Resolves to `false` if the user cancels. */
  async confirmNavigation() {
    if (draft.view?.hasSuspendedDraft && !(await this.#exitRepairMode())) return false;
    return this.#confirmLeavingDraft();
  }

  async #exitRepairMode() {
    if (!(await this.#confirmLeavingDraft())) return false;
    await this.enqueueTask(() => this.#resumeDraft());
    return true;
  }

  async #resumeDraft() {
    if (!draft.view?.hasSuspendedDraft) return;
    await draft.replaceWith(() => sendRequest("editDraft", { edit: { kind: "resume" } }));
    const { target } = draft.view;
    [this.view, this.selected, this.focusTarget] = [
      "servers",
      target.kind === "server" ? target.server : null,
      null,
    ];
  }

  async #confirmLeavingDraft() {
    try {
      await draft.flushInput();
      if (!draft.dirty) return true;
    } catch (error) {
      // Input that the backend failed to apply also counts as unsaved, so that the user can discard it.
      toasts.showError(error);
    }
    return (await this.promptUnsavedDraft()) === true;
  }

  /**
   * Returns the selected server if it exists, else one with the same name, else the one at `rowIndex`. In All
   * projects the last fallback is `null`, which displays the table.
   */
  #findNextSelection(rowIndex: number) {
    const fallbackRows = workspace.overview?.allProjects ? [] : workspace.rows;
    const sameNameIds = workspace.rows
      .map((row) => row.id)
      .filter(({ name }) => name === this.selected?.name);
    return (
      sameNameIds.find((id) => isSameServer(id, this.selected)) ??
      sameNameIds.find(({ fileId }) => fileId === this.selected?.fileId) ??
      sameNameIds[0] ??
      fallbackRows[Math.max(0, Math.min(rowIndex, fallbackRows.length - 1))]?.id ??
      null
    );
  }

  /** Opens the project of the file `fileId`, or none for the global file. Call it only inside `enqueueTask`. */
  async #openFileProject(fileId: FileId) {
    await sendRequest("openFileProject", { fileId });
    workspace.overview = await sendRequest("getOverview");
    this.selected = null;
    this.fileId = fileId;
  }

  #isCurrentView(view: ViewId) {
    return this.view === view && this.#pendingNavigationCount === 0;
  }

  async #navigateTo(
    view: ViewId,
    updateSelection: () => unknown,
    focusTarget: NavigationStore["focusTarget"] = null,
  ) {
    this.navigationCount++;
    this.#pendingNavigationCount++;
    try {
      if (!(await this.confirmNavigation())) return;
      // Dismiss an error toast, because it refers to the previous location.
      if (toasts.current?.failed) toasts.dismiss();
      await this.enqueueTask(async () => {
        if (!this.isInEditorOfAllProjects) this.originView = this.view;
        await updateSelection();
        return this.#activateView(view, focusTarget);
      });
    } finally {
      this.#pendingNavigationCount--;
    }
  }

  async #activateView(view: ViewId, focusTarget: NavigationStore["focusTarget"] = null) {
    // In All projects, a project is open only while one of its entries or files is displayed.
    const [overview, globalFile] = [workspace.overview, workspace.findScopeFile("global")];
    const needsProject = view === "files" || (view === "servers" && this.selected);
    if (overview?.allProjects && overview.project && globalFile && !needsProject) {
      this.view = view;
      await this.#openFileProject(globalFile.id);
    }
    let target: DraftTarget | null = null;
    if (view === "servers" && this.selected) target = { kind: "server", server: this.selected };
    const file = workspace.findFile(this.fileId);
    if (view === "files" && file?.editable) target = { kind: "file", fileId: file.id };
    this.focusTarget = focusTarget;
    await draft.open(target).catch((error) => {
      // Ignore `not-found`: the entry was removed, and the next refresh selects another server.
      if (toErrorView(error).code !== "not-found") toasts.showError(error);
    });
    this.view = view;
  }
}

export const navigation = new NavigationStore();
