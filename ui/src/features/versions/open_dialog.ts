import type { ServerId } from "../../bindings/ServerId";
import { dialogs } from "../../state/dialogs.svelte";

/** Asks the registries about `server`, or about all servers if it is `null`, and shows the result. */
export const openVersionsDialog = (server: ServerId | null = null) =>
  dialogs.openDialog<null, { server: ServerId | null }>(import("./VersionsDialog.svelte"), { server });
