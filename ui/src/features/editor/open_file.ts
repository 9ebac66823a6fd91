// Opens a config file in another program.
import { sendRequest } from "../../api/client";
import type { FileId } from "../../bindings/FileId";
import { navigation } from "../../state/navigation.svelte";
import { workspace } from "../../state/workspace.svelte";

export const openInCursor = (fileId: FileId) => sendRequest("openInCursor", { fileId });

export const revealFile = (fileId: FileId) => sendRequest("revealFile", { fileId });

/** Returns the file of the displayed editor, or else the project's file, or else the global file. */
export function getCurrentFile() {
  const serverFileId = navigation.view === "servers" ? navigation.selected?.fileId : null;
  const fileId = navigation.view === "files" ? navigation.fileId : serverFileId;
  return (
    workspace.findFile(fileId ?? null) ??
    workspace.findScopeFile("project") ??
    workspace.findScopeFile("global")
  );
}
