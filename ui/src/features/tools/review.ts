import { sendRequest } from "../../api/client";
import type { ServerId } from "../../bindings/ServerId";
import type { ToolChanges } from "../../bindings/ToolChanges";
import { dialogs } from "../../state/dialogs.svelte";
import { probes } from "../../state/probes.svelte";
import { toasts } from "../../state/toasts.svelte";

/** Displays `changes`, and accepts them if the user confirms. */
export async function reviewToolChanges(server: ServerId, changes: ToolChanges) {
  const isAccepted = await dialogs.openDialog<true, { server: ServerId; changes: ToolChanges }>(
    import("./ToolChangesDialog.svelte"),
    { server, changes },
  );
  if (!isAccepted) return;
  try {
    await sendRequest("acceptToolChanges", { server, testedAt: changes.testedAt });
    toasts.show({ title: `Accepted the tools of ${server.name}` });
  } finally {
    await probes.refresh();
  }
}
