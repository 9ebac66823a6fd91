import type { FileId } from "../bindings/FileId";
import type { Overview } from "../bindings/Overview";
import type { Scope } from "../bindings/Scope";
import { reuseEqualParts } from "../utils/structural_sharing";

/** The backend's latest overview of the config files. `reload.ts` replaces it. */
class WorkspaceStore {
  #overview = $state.raw<Overview | null>(null);
  readonly rows = $derived(this.#overview?.rows ?? []);
  readonly #files = $derived(this.#overview?.files ?? []);

  get overview() {
    return this.#overview;
  }

  /** The overview itself is always a new object, because queries rerun when its identity changes. */
  set overview(next) {
    this.#overview = next && { ...reuseEqualParts(this.#overview, next) };
  }

  findFile(id: FileId | null) {
    return this.#files.find((file) => file.id === id);
  }

  /** Returns the global file, or the file of the open project. */
  findScopeFile(scope: Scope) {
    return this.#files.find((file) => file.scope === scope);
  }

  /** The global file is always open, so any other file belongs to a project. */
  getScope(id: FileId): Scope {
    return this.findFile(id)?.scope ?? "project";
  }

  /** The file that does not parse. If neither parses, the project file. */
  get invalidFile() {
    return this.#files.findLast((file) => file.error);
  }
}

export const workspace = new WorkspaceStore();
