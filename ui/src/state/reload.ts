// Loads the overview, and updates the draft and the location to match it.
import { sendRequest } from "../api/client";
import type { Overview } from "../bindings/Overview";
import { isSameServer } from "../utils/server_id";
import { draft } from "./draft.svelte";
import { navigation } from "./navigation.svelte";
import { probes } from "./probes.svelte";
import { projects } from "./projects.svelte";
import { coalesceTask } from "./queue";
import { toasts } from "./toasts.svelte";
import { workspace } from "./workspace.svelte";

export function loadProject(loadOverview: () => Promise<Overview>) {
  return navigation.enqueueTask(async () => {
    const isStartup = !workspace.overview;
    const overview = await loadOverview();
    if (overview.allProjects) await projects.refresh();
    // Set with the location, so that the previous selection is not rendered in the new project.
    workspace.overview = overview;
    await navigation.resetLocation({ isStartup });
  });
}

export async function switchProject(openProject: () => Promise<unknown>) {
  if (!(await navigation.confirmNavigation())) return;
  await loadProject(async () => {
    await openProject();
    // Dismiss the toast, because its Undo refers to the previous project's history.
    toasts.dismiss();
    probes.discardSummary();
    return sendRequest("getOverview");
  });
}

/** Reloads the overview and the draft after the config files change. */
export const refreshWorkspace = coalesceTask(navigation.enqueueTask, async () => {
  const rowIndex = workspace.rows.findIndex((row) => isSameServer(row.id, navigation.selected));
  workspace.overview = await sendRequest("getOverview");
  await draft.applyEdit({ kind: "refresh" });
  await navigation.reconcileLocation(rowIndex);
});

/** Reads the login shell's environment again, and checks the files against it. */
export async function recheckEnvironment() {
  await sendRequest("readEnvironment");
  await refreshWorkspace();
}
