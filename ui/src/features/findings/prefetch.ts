// Fetches a long list of findings ahead of the Problems view, which would otherwise wait for it.
import { sendRequest } from "../../api/client";
import type { FindingView } from "../../bindings/FindingView";
import type { Overview } from "../../bindings/Overview";

/** A shorter list arrives within a frame or two. */
const MIN_PROBLEM_COUNT = 200;

const findingsByOverview = new WeakMap<Overview, FindingView[]>();

export async function prefetchFindings(overview: Overview) {
  // The findings of several projects are already stored by the scan.
  if (overview.allProjects || overview.errorCount + overview.warningCount < MIN_PROBLEM_COUNT) return;
  if (!findingsByOverview.has(overview)) findingsByOverview.set(overview, await sendRequest("listFindings"));
}

export const getPrefetchedFindings = (overview: Overview) => findingsByOverview.get(overview);
