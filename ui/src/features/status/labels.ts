import type { CursorApproval } from "../../bindings/CursorApproval";
import type { CursorSwitch } from "../../bindings/CursorSwitch";
import type { StatusKind } from "../../bindings/StatusKind";
import type { StatusVariant } from "../../components/StatusIcon.svelte";

export type StatusLabel = { text: string; variant: StatusVariant };

export const statusLabels: Record<StatusKind, StatusLabel> = {
  off: { text: "Off", variant: "hint" },
  "disabled-in-cursor": { text: "Off in Cursor", variant: "hint" },
  "needs-approval": { text: "Needs approval", variant: "warning" },
  "needs-sign-in": { text: "Needs sign-in", variant: "warning" },
  failed: { text: "Failed in Cursor", variant: "error" },
  "tools-rejected": { text: "Tools rejected", variant: "error" },
  connected: { text: "Connected", variant: "good" },
  unknown: { text: "Unknown", variant: "hint" },
};

export const switchLabels: Record<CursorSwitch, StatusLabel> = {
  on: { text: "On", variant: "good" },
  "off-in-project": { text: "Off for this project", variant: "warning" },
  "off-everywhere": { text: "Off for every project", variant: "warning" },
  unknown: { text: "Unknown", variant: "hint" },
};

export const approvalLabels: Record<CursorApproval, StatusLabel> = {
  "not-required": { text: "Not needed for a global server", variant: "good" },
  approved: { text: "Approved", variant: "good" },
  outdated: { text: "Approved for a different version of the entry", variant: "warning" },
  missing: { text: "Not approved yet", variant: "warning" },
  unknown: { text: "Unknown", variant: "hint" },
};
