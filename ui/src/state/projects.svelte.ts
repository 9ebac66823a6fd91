import { sendRequest } from "../api/client";
import type { ProjectList } from "../bindings/ProjectList";
import type { ProjectRow } from "../bindings/ProjectRow";
import { reuseEqualParts } from "../utils/structural_sharing";
import { coalesceTask, createQueue } from "./queue";

/** The known projects and the progress of their scan. */
class ProjectStore {
  /** `null` until the first scan is requested. */
  list = $state.raw<ProjectList | null>(null);

  readonly rows = $derived(this.list?.projects ?? []);
  /** The projects that All projects, or the open `.code-workspace`, covers. */
  selectedRows: ProjectRow[] = $derived(this.rows.filter((row) => row.isSelected));

  get isScanning() {
    return !this.list || this.list.isSearching || this.list.projects.some(isPending);
  }

  refresh = coalesceTask(createQueue(), async () => {
    const list = await sendRequest("listProjects");
    // Always a new object, because the views of All projects reload when its identity changes.
    this.list = { ...reuseEqualParts(this.list, list) };
  });

  /** Starts the first scan, unless one has been requested. */
  async scanOnce() {
    if (!this.list) await this.rescan();
  }

  /** Searches for projects and checks each again. `projectsChanged` events report the progress. */
  async rescan() {
    await sendRequest("scanProjects");
    await this.refresh();
  }
}

export const isPending = ({ status }: ProjectRow) => status.kind === "pending";

export const projects = new ProjectStore();
