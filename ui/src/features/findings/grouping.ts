import type { FindingView } from "../../bindings/FindingView";
import { groupItems } from "../../utils/lists";

/** Findings with the same rule and severity. */
export type FindingGroup = [FindingView, ...FindingView[]];

export const getGroupKey = ({ rule, severity }: FindingView) => `${rule} ${severity}`;

/** Returns the groups in the order of their first findings. */
export const groupFindings = (findings: FindingView[]) =>
  [...groupItems(findings, getGroupKey).values()] as FindingGroup[];
