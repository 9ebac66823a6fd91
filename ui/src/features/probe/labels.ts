import type { ToolTotals } from "../../bindings/ToolTotals";
import type { TransportKind } from "../../bindings/TransportKind";

export const transportNames: Record<TransportKind, string> = {
  stdio: "stdio",
  "streamable-http": "Streamable HTTP",
  sse: "HTTP+SSE",
};

/** Formats `estimate` with two significant digits, since it is approximate. */
export const formatTokenCount = (estimate: number) =>
  `≈ ${estimate.toLocaleString("en", { maximumSignificantDigits: 2 })} tokens`;

/** Describes the active servers excluded from the token total. Returns "" if there are none. */
export function describeOmissions({
  activeCount,
  connectedCount,
  staleCount,
  notConnectedCount,
}: ToolTotals) {
  const untestedCount = activeCount - connectedCount - staleCount - notConnectedCount;
  const parts = [
    staleCount > 0 && `${staleCount} changed since the test`,
    notConnectedCount > 0 && `${notConnectedCount} not connected`,
    untestedCount > 0 && `${untestedCount} not tested`,
  ].filter(Boolean);
  return parts.length > 0 ? `Not counted: ${parts.join(", ")}` : "";
}
