import type { TableRow } from "../../bindings/TableRow";
import type { MenuItem } from "../../components/Menu.svelte";
import { dialogs } from "../../state/dialogs.svelte";
import { openShareDialog } from "../import/open_dialog";
import { buildTransferMenu } from "../transfer/open_dialog";
import { findPrimaryEntry } from "./table.svelte";

export const openDriftDialog = (row: TableRow) => dialogs.openDialog(import("./DriftDialog.svelte"), { row });

/** Returns the menu items for the actions on a server across projects. */
export function buildRowMenu(row: TableRow): MenuItem[] {
  const server = findPrimaryEntry(row)?.id;
  if (!server) return [];
  return [
    ...(row.versions.length > 1 ? [{ label: "Compare versions…", run: () => openDriftDialog(row) }] : []),
    { label: "Share…", run: () => openShareDialog([server]) },
    ...buildTransferMenu([server]),
  ];
}
