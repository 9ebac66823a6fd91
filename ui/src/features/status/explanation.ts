// Chooses the one explanation and next step that the Status tab leads with.
import type { Diagnosis } from "../../bindings/Diagnosis";
import type { DraftFinding } from "../../bindings/DraftFinding";
import type { ProbeReport } from "../../bindings/ProbeReport";
import type { ServerId } from "../../bindings/ServerId";
import type { ServerStatus } from "../../bindings/ServerStatus";
import type { SuggestedAction } from "../../bindings/SuggestedAction";
import type { StatusVariant } from "../../components/StatusIcon.svelte";
import { performAction } from "../../state/changes.svelte";
import { draft } from "../../state/draft.svelte";
import { probes } from "../../state/probes.svelte";
import { applyFix, formatFixLabel } from "../editor/fixes";
import { statusLabels } from "./labels";

export type Explanation = {
  variant: StatusVariant;
  title: string;
  message?: string;
  /** Output of Cursor or of the server, in which backticks are not markup. */
  evidence?: string;
  next?: string;
  button?: { label: string; run: () => unknown };
  action?: SuggestedAction | null;
};

type StatusFacts = {
  server: ServerId;
  cursor: ServerStatus;
  /** The entry's errors, then its warnings. */
  findings: DraftFinding[];
  /** The last test, unless the entry has changed since. */
  report: ProbeReport | null;
};

const testButton = { label: "Test this server", run: () => probes.start("draft") };

export function explainStatus({ server, cursor, findings: [finding], report }: StatusFacts): Explanation {
  const { status, message, evidence, next, diagnosis } = cursor;
  const { text, variant } = statusLabels[status];
  const fromCursor: Explanation = { variant, title: text, message, evidence, next };
  if (status === "off") {
    const run = () =>
      performAction({ kind: "setEnabled", servers: [server], enabled: true, bothScopes: false });
    return { ...fromCursor, next: "", button: { label: "Switch on", run } };
  }
  if (finding?.severity === "error") return explainFinding(finding);
  if (status === "failed" && diagnosis) return { ...fromCursor, button: getFixButton(diagnosis) };
  if (!["failed", "tools-rejected", "connected", "unknown"].includes(status)) return fromCursor;

  if (report?.state === "failed") {
    const title = status === "connected" ? "Cursor connected, but the test failed" : "The test failed";
    return { ...explainFailedTest(report), title: variant === "error" ? text : title };
  }
  if (status === "connected") return { ...fromCursor, title: "Connected in Cursor" };
  if (status === "unknown" && finding) return explainFinding(finding);
  if (status === "unknown") {
    const title = report?.state === "connected" ? "The test passed" : "Cursor's status is unknown";
    return { ...fromCursor, title, button: report ? undefined : testButton };
  }
  if (!report) return { ...fromCursor, button: testButton };
  return {
    ...fromCursor,
    message: `${message} The test did not reproduce this.`,
    next: "Restart Cursor, so that it reads your environment and starts the server again.",
  };
}

function explainFinding(finding: DraftFinding): Explanation {
  const { severity, message, fix, action } = finding;
  const button = fix ? { label: formatFixLabel(fix), run: () => applyFix(finding) } : undefined;
  return { variant: severity, title: "The entry has a problem", message, button, action };
}

function explainFailedTest({ diagnosis, message, next, action }: ProbeReport) {
  const details = diagnosis
    ? { message: diagnosis.cause, evidence: diagnosis.evidence, button: getFixButton(diagnosis) }
    : { evidence: message };
  return { variant: "error" as const, next, action, ...details };
}

function getFixButton({ fix }: Diagnosis) {
  if (!fix || draft.dirty) return undefined;
  const run = () => draft.applyEdit({ kind: "entryFix", fix: fix.edit });
  return { label: fix.title.replaceAll("`", ""), run };
}
