import { sendRequest } from "../api/client";
import { isErrorView } from "../api/errors";
import type { DraftEdit } from "../bindings/DraftEdit";
import type { DraftTarget } from "../bindings/DraftTarget";
import type { DraftView } from "../bindings/DraftView";
import type { ServerForm } from "../bindings/ServerForm";
import { applySplice, computeSplice } from "../utils/text";
import { createQueue } from "./queue";

/**
 * Client state of the draft. Controls bind to `name`, `form` and `text`, which update synchronously.
 * Backend calls are serialized, and a response never overwrites pending input.
 */
class DraftStore {
  view = $state.raw<DraftView | null>(null);
  /** Incremented when another draft is opened, so that editors are recreated. */
  generation = $state(0);
  name = $state("");
  form = $state.raw<ServerForm | null>(null);
  text = $state("");

  #runSerially = createQueue();
  #pendingInput: { name?: true; form?: Partial<ServerForm>; textBefore?: string } = {};

  get dirty() {
    return (this.view?.changeCount ?? 0) > 0;
  }

  /** The id of the invalid file that blocks saving this draft, or `null`. */
  get fileIdToRepair() {
    if (!this.dirty || !this.view?.isFileRepairable) return null;
    const { target } = this.view;
    return target.kind === "server" ? target.server.fileId : target.fileId;
  }

  /** Opens the draft for `target`. On failure, closes the current draft and rethrows. */
  async open(target: DraftTarget | null): Promise<void> {
    if (!target) return this.replaceWith(() => sendRequest("closeDraft"));
    await this.replaceWith(() => sendRequest("openDraft", { target })).catch(async (error) => {
      await this.open(null);
      throw error;
    });
  }

  /** Replaces the draft with the one that `open` returns. If `open` rejects, the draft is unchanged. */
  replaceWith(open: () => Promise<DraftView | null>) {
    return this.enqueueTask(async () => {
      const view = await open();
      this.#pendingInput = {};
      this.view = null;
      if (view) this.#applyResponse(view);
      this.generation++;
    });
  }

  setName(name: string) {
    this.name = name;
    this.#pendingInput.name = true;
    void this.flushInput();
  }

  updateForm(fields: Partial<ServerForm>) {
    if (!this.form) return;
    this.form = { ...this.form, ...fields };
    this.#pendingInput.form = { ...this.#pendingInput.form, ...fields };
    void this.flushInput();
  }

  setText(text: string) {
    this.#pendingInput.textBefore ??= this.text;
    this.text = text;
    void this.flushInput();
  }

  applyEdit(edit: DraftEdit) {
    return this.enqueueTask(() => this.sendEdit(edit));
  }

  /** Resolves once all pending input has been sent to the backend. */
  flushInput() {
    return this.enqueueTask(async () => {});
  }

  /** Discards pending input, which would block every queued task if the backend always rejects that input. */
  discardPendingInput() {
    this.#pendingInput = {};
  }

  /** Runs `task` after pending input is sent. Input entered during `task` is sent afterwards. */
  enqueueTask<T>(task: () => Promise<T>): Promise<T> {
    return this.#runSerially(() => this.#sendPendingInput().then(task));
  }

  /** Sends `edit` without queueing. Call it only inside `enqueueTask`. */
  async sendEdit(edit: DraftEdit) {
    if (this.view) this.#applyResponse(await sendRequest("editDraft", { edit }), edit.kind);
  }

  async #sendPendingInput() {
    if (this.#pendingInput.name) {
      delete this.#pendingInput.name;
      await this.#sendInput({ kind: "name", name: this.name }, () => (this.#pendingInput.name = true));
    }
    const { form } = this.#pendingInput;
    if (form && this.form) {
      delete this.#pendingInput.form;
      await this.#sendInput({ kind: "form", form: this.form }, () => {
        this.#pendingInput.form = { ...form, ...this.#pendingInput.form };
      });
    }
    const { textBefore } = this.#pendingInput;
    if (textBefore !== undefined) {
      delete this.#pendingInput.textBefore;
      await this.#sendInput(
        { kind: "text", text: this.text },
        () => (this.#pendingInput.textBefore = textBefore),
      );
    }
  }

  /**
   * Sends `edit`. After a backend panic, calls `restorePendingInput` so that a save cannot silently omit the
   * input.
   */
  async #sendInput(edit: DraftEdit, restorePendingInput: () => unknown) {
    await this.sendEdit(edit).catch((error) => {
      if (isErrorView(error) && error.code === "internal") restorePendingInput();
      throw error;
    });
  }

  #applyResponse(view: DraftView, cause?: DraftEdit["kind"]) {
    const revised = view.revision !== this.view?.revision || cause === "discard";
    const { name, form, textBefore } = this.#pendingInput;
    if (revised && !name) this.name = view.name;
    if (revised || cause === "text") this.form = view.form && { ...view.form, ...form };
    if (revised || cause === "form") {
      this.text = textBefore === undefined ? view.text : rebaseEdit(textBefore, this.text, view.text);
      if (textBefore !== undefined) this.#pendingInput.textBefore = view.text;
    }
    this.view = view;
  }
}

/** Applies the edit from `base` to `local` onto `remote`. Returns `local` if the two edits overlap. */
function rebaseEdit(base: string, local: string, remote: string) {
  const [localEdit, remoteEdit] = [computeSplice(base, local), computeSplice(base, remote)];
  if (localEdit.to <= remoteEdit.from) return applySplice(remote, localEdit);
  return remoteEdit.to <= localEdit.from ? applySplice(local, remoteEdit) : local;
}

export const draft = new DraftStore();
