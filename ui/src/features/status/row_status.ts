import type { ServerId } from "../../bindings/ServerId";
import { cursorStatuses } from "../../state/cursor_statuses.svelte";
import { probes } from "../../state/probes.svelte";
import { isFresh } from "../probe/age";

type RowFacts = { id: ServerId; errorCount: number; warningCount: number };

/** Returns which of a row's problems, Cursor's state and last test is the most important, if it has any. */
export function selectStatusSource({ id, errorCount, warningCount }: RowFacts) {
  const [status, probe] = [cursorStatuses.getStatus(id), probes.getResult(id)];
  const currentState = probe?.stale ? undefined : probe?.state;
  if (probe?.state === null) return "test";
  if (errorCount > 0) return "problems";
  if (status === "off") return warningCount > 0 ? "problems" : "cursor";
  if (status !== "connected" && status !== "unknown") return "cursor";
  if (currentState === "failed" || probe?.toolsChanged) return "test";
  if (warningCount > 0) return "problems";
  // A test cannot use Cursor's sign-in, so Cursor's own connection says more.
  if (status === "connected")
    return probe && currentState === "connected" && isFresh(probe) ? "test" : "cursor";
  return probe ? "test" : null;
}
