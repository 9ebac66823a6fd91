import type { ToolComparison } from "../../bindings/ToolComparison";
import { groupItems } from "../../utils/lists";

/** Formats the counts, such as "Tools: 1 added, 2 changed, 5 unchanged." */
export function describeComparison({ tools, unchangedCount }: ToolComparison) {
  if (tools.length === 0) return "No tool changed.";
  const parts = [...groupItems(tools, (tool) => tool.kind)].map(([kind, group]) => `${group.length} ${kind}`);
  if (unchangedCount > 0) parts.push(`${unchangedCount} unchanged`);
  return `Tools: ${parts.join(", ")}.`;
}
