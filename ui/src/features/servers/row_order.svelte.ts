import type { ServerRow } from "../../bindings/ServerRow";
import { cursorStatuses } from "../../state/cursor_statuses.svelte";
import { probes } from "../../state/probes.svelte";
import { statusLabels } from "../status/labels";

export const sortLabels = { name: "Name", file: "File order", status: "Status", tokens: "Tokens" };
type SortKey = keyof typeof sortLabels;

const STORAGE_KEY = "serverSort";
const isSortKey = (text: string | null): text is SortKey => text !== null && Object.hasOwn(sortLabels, text);

/** The order of the server list, which the webview stores across restarts. */
class RowOrderStore {
  key = $state<SortKey>("name");

  constructor() {
    const stored = localStorage.getItem(STORAGE_KEY);
    if (isSortKey(stored)) this.key = stored;
  }

  setKey(key: SortKey) {
    this.key = key;
    localStorage.setItem(STORAGE_KEY, key);
  }

  /** `rows` must be sorted by name, which breaks ties. An overridden row stays below the one that wins. */
  sortRows(rows: ServerRow[]) {
    if (this.key === "name") return rows;
    const getRank = rankFunctions[this.key];
    let rank = 0;
    return rows
      .map((row) => ({ row, rank: (rank = row.state === "overridden" ? rank : getRank(row)) }))
      .sort((left, right) => left.rank - right.rank)
      .map(({ row }) => row);
  }
}

/** Returns the estimate of a current, successful test, or `null`. */
export function getTokenCount({ id }: ServerRow) {
  const result = probes.getResult(id);
  return result?.state === "connected" && !result.stale ? result.estimatedTokens : null;
}

/** Orders errors, warnings, unknown, connected, and off. */
function getStatusRank({ id, errorCount, warningCount }: ServerRow) {
  const [status, result] = [cursorStatuses.getStatus(id), probes.getResult(id)];
  const [{ variant }, state] = [statusLabels[status], result?.stale ? null : result?.state];
  if (errorCount > 0) return 0;
  if (status === "off" || status === "disabled-in-cursor") return 4;
  if (variant === "error" || state === "failed") return 0;
  if (warningCount > 0 || variant === "warning" || result?.toolsChanged) return 1;
  if (status === "connected" || state === "connected") return 3;
  return state === "needs-sign-in" ? 1 : 2;
}

const rankFunctions = {
  file: (row: ServerRow) => row.sourceIndex,
  status: getStatusRank,
  tokens: (row: ServerRow) => -(getTokenCount(row) ?? -1),
};

export const rowOrder = new RowOrderStore();

export const buildSortMenu = () =>
  Object.keys(sortLabels)
    .filter(isSortKey)
    .map((key) => ({
      label: sortLabels[key],
      current: key === rowOrder.key,
      run: () => rowOrder.setKey(key),
    }));
