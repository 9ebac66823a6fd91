// Opens the dialog that copies, moves or promotes servers, which is loaded lazily.
import { sendRequest } from "../../api/client";
import type { FileId } from "../../bindings/FileId";
import type { ServerId } from "../../bindings/ServerId";
import type { MenuItem } from "../../components/Menu.svelte";
import { dialogs } from "../../state/dialogs.svelte";
import { resolveSavedServers } from "../../state/changes.svelte";
import { toasts } from "../../state/toasts.svelte";
import { workspace } from "../../state/workspace.svelte";
import { getServerKey } from "../../utils/server_id";
import type { TransferMode } from "./mode";

/** If `excludedFileId` is set, every other project is preselected. */
export async function openTransferDialog(
  ids: ServerId[],
  mode: TransferMode = "copy",
  excludedFileId?: FileId,
) {
  const servers = await resolveSavedServers(ids);
  if (!servers) return;
  try {
    const targets = await sendRequest("listTransferTargets", { servers });
    const props = { servers, targets, initialMode: mode, excludedFileId };
    await dialogs.openDialog(import("./TransferDialog.svelte"), props);
  } catch (error) {
    toasts.showError(error);
  }
}

/** Returns the menu items that open the dialog for `servers`, which may be in any file. */
export function buildTransferMenu(servers: ServerId[]): MenuItem[] {
  const isGlobal = ({ fileId }: ServerId) => workspace.getScope(fileId) === "global";
  const createItem = (label: string, mode: TransferMode, excludedFileId?: FileId) => ({
    label,
    group: "Projects",
    run: () => openTransferDialog(servers, mode, excludedFileId),
  });
  const items = [createItem("Copy to projects…", "copy"), createItem("Move to projects…", "move")];
  if (!servers.some(isGlobal)) return [...items, createItem("Promote to global…", "promote")];
  const openFile =
    servers.every((server) => server.on && isGlobal(server)) &&
    !workspace.overview?.allProjects &&
    workspace.findScopeFile("project");
  const keys = new Set(servers.map(getServerKey));
  const isOverridden = workspace.rows.some(
    ({ id, state }) => state === "overridden" && keys.has(getServerKey(id)),
  );
  return openFile && !isOverridden
    ? [...items, createItem("Keep out of this project…", "move", openFile.id)]
    : items;
}
