// Opens the Add server and Share dialogs, which are loaded lazily.
import { sendRequest } from "../../api/client";
import type { ServerId } from "../../bindings/ServerId";
import { navigation } from "../../state/navigation.svelte";
import { resolveSavedServers } from "../../state/changes.svelte";
import { dialogs } from "../../state/dialogs.svelte";
import type { AddDialogOptions } from "./dialog_options";

export async function openAddDialog(options: AddDialogOptions = {}) {
  if (!(await navigation.confirmNavigation())) return;
  await dialogs.openDialog(import("./AddDialog.svelte"), options);
}

export const openClientImport = async () => openAddDialog({ clients: await sendRequest("listClients") });

export async function importPendingFile() {
  dialogs.dismissAll();
  const id = await sendRequest("registerPendingImportFile");
  if (id !== null) await openAddDialog({ source: { kind: "file", id } });
}

export async function openShareDialog(ids: ServerId[]) {
  const servers = await resolveSavedServers(ids);
  if (!servers) return;
  const shared = await sendRequest("exportServers", { servers });
  await dialogs.openDialog(import("./ShareDialog.svelte"), { shared });
}
