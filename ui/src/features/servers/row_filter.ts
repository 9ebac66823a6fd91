import type { ServerRow } from "../../bindings/ServerRow";
import { cursorStatuses } from "../../state/cursor_statuses.svelte";
import { probes } from "../../state/probes.svelte";
import { workspace } from "../../state/workspace.svelte";
import { statusLabels } from "../status/labels";

/** The lowercase text of a row, prepared once so that a keystroke only compares strings. */
export type SearchEntry = { row: ServerRow; text: string; toolText: string };

const probeLabels = {
  connected: "connected",
  "needs-sign-in": "needs sign-in",
  failed: "failed",
  cancelled: "",
};

export function createSearchEntry(row: ServerRow): SearchEntry {
  const [status, result] = [cursorStatuses.getStatus(row.id), probes.getResult(row.id)];
  const texts = [
    row.id.name,
    workspace.getScope(row.id.fileId),
    row.summary,
    row.state === "active" ? "" : row.state,
    row.errorCount > 0 ? "problems errors" : "",
    row.warningCount > 0 ? "problems warnings" : "",
    status === "unknown" ? "" : statusLabels[status].text,
    result?.state && !result.stale ? probeLabels[result.state] : "",
    result?.toolsChanged ? "tools changed" : "",
  ];
  return {
    row,
    text: texts.join(" ").toLowerCase(),
    toolText: result?.toolNames.join(" ").toLowerCase() ?? "",
  };
}

/** Returns the entries that contain every word of `query`. `toolWord` is one that only a tool's name has. */
export function filterEntries(entries: SearchEntry[], query: string) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return entries
    .filter(({ text, toolText }) => words.every((word) => text.includes(word) || toolText.includes(word)))
    .map(({ row, text }) => ({ row, toolWord: words.find((word) => !text.includes(word)) }));
}
