import type { DraftFinding } from "../../bindings/DraftFinding";
import type { FixView } from "../../bindings/FixView";
import { performAction } from "../../state/changes.svelte";
import { draft } from "../../state/draft.svelte";

/** Returns the button label of a fix, with an ellipsis if the fix opens a preview. */
export const formatFixLabel = (
  { title, kind }: FixView,
  previewed = kind === "moveSecret" || kind === "repairProfile",
) => (kind === "moveSecret" ? "Move secret" : title.replaceAll("`", "")) + (previewed ? "…" : "");

export function applyFix({ id, pointer, fix }: DraftFinding) {
  if (fix?.kind === "repairProfile") return performAction({ kind: "repairProfile" }, { review: true });
  if (fix?.kind !== "moveSecret") return draft.applyEdit({ kind: "fix", findingId: id });
  return performAction({ kind: "moveDraftSecret", pointer, to: null }, { review: true });
}
