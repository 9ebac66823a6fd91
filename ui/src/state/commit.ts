import { sendRequest } from "../api/client";
import type { ChangeAction } from "../bindings/ChangeAction";
import type { Destination } from "../bindings/Destination";
import type { ErrorView } from "../bindings/ErrorView";
import type { ChangePreview } from "../bindings/ChangePreview";
import { draft } from "./draft.svelte";

/** A previewed action that requires the user's confirmation. */
export type ConfirmationRequest = {
  action: ChangeAction;
  preview: ChangePreview;
  failure: ErrorView | null;
  currentDestination?: Destination;
};

/** Commits `preview` and refreshes the draft. Call it only inside `draft.enqueueTask`. */
export async function commitPreview(preview: ChangePreview) {
  const outcome = await sendRequest("commitPreview", { previewId: preview.id });
  await draft.sendEdit({ kind: "refresh" });
  return outcome;
}
