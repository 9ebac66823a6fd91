import type { ServerId } from "../../bindings/ServerId";
import type { ServerRow } from "../../bindings/ServerRow";
import { navigation } from "../../state/navigation.svelte";
import { workspace } from "../../state/workspace.svelte";
import { getServerKey, isSameServer } from "../../utils/server_id";

const getKeySet = (ids: ServerId[]): ReadonlySet<string> => new Set(ids.map(getServerKey));

/** The selection of several servers. A single selected server is `navigation.selected`. */
class ServerSelection {
  #ids = $state.raw<ServerId[]>([]);
  /** The fixed end of a range. */
  #anchor: ServerId | null = null;

  /** Empty unless at least two selected entries exist. An entry stays selected when it is switched. */
  readonly rows = $derived.by(() => {
    if (this.#ids.length === 0) return [];
    const existingKeys = getKeySet(workspace.rows.map(({ id }) => id));
    const keys = getKeySet(
      this.#ids.map((id) => (existingKeys.has(getServerKey(id)) ? id : { ...id, on: !id.on })),
    );
    const rows = workspace.rows.filter(({ id }) => keys.has(getServerKey(id)));
    return rows.length > 1 ? rows : [];
  });
  readonly #keys = $derived(getKeySet(this.rows.map(({ id }) => id)));
  readonly isMultiple = $derived(this.rows.length > 0);

  includes(id: ServerId) {
    return this.isMultiple ? this.#keys.has(getServerKey(id)) : isSameServer(id, navigation.selected);
  }

  /** Returns the rows to which an action on `row` applies. */
  getTargets(row: ServerRow) {
    return this.isMultiple && this.includes(row.id) ? this.rows : [row];
  }

  clear() {
    [this.#ids, this.#anchor] = [[], null];
  }

  selectOnly(id: ServerId) {
    this.clear();
    return navigation.showServer(id);
  }

  async toggle(id: ServerId) {
    if (!(await this.#closeEditor())) return;
    const current = this.isMultiple
      ? this.rows.map((row) => row.id)
      : navigation.selected
        ? [navigation.selected]
        : [];
    const others = current.filter((other) => !isSameServer(other, id));
    await this.#select(others.length < current.length ? others : [...others, id], id);
  }

  /** Selects the rows between the anchor and `id`. `getRows` returns the displayed rows. */
  async extendTo(id: ServerId, getRows: () => ServerRow[]) {
    if (!(await this.#closeEditor())) return;
    const ids = getRows().map((row) => row.id);
    const anchor = this.#anchor ?? navigation.selected;
    const end = ids.findIndex((other) => isSameServer(other, id));
    const anchorIndex = [anchor, anchor && { ...anchor, on: !anchor.on }]
      .map((candidate) => ids.findIndex((other) => isSameServer(other, candidate)))
      .find((index) => index >= 0);
    const start = anchorIndex ?? end;
    if (end >= 0) await this.#select(ids.slice(Math.min(start, end), Math.max(start, end) + 1), ids[start]);
  }

  async selectAll(getRows: () => ServerRow[]) {
    if (await this.#closeEditor()) await this.#select(getRows().map(({ id }) => id));
  }

  async #select(ids: ServerId[], anchor?: ServerId) {
    if (ids.length > 1) [this.#ids, this.#anchor] = [ids, anchor ?? null];
    else if (ids[0]) await this.selectOnly(ids[0]);
  }

  /** The selection's pane replaces the editor, so a draft must be saved or discarded first. */
  async #closeEditor() {
    if (this.isMultiple) return true;
    if (!(await navigation.confirmNavigation())) return false;
    // Wait for a pending navigation, whose server is the anchor.
    await navigation.enqueueTask(async () => {});
    return true;
  }
}

export const selection = new ServerSelection();
