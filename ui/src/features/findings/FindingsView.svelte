<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import CircleQuestionMark from "@lucide/svelte/icons/circle-question-mark";
  import { sendRequest } from "../../api/client";
  import type { Overview } from "../../bindings/Overview";
  import EmptyState from "../../components/EmptyState.svelte";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import { performAction } from "../../state/changes.svelte";
  import { recheckEnvironment } from "../../state/reload";
  import { createQuery } from "../../state/query.svelte";
  import { formatCount, formatFilePaths, severities } from "../../utils/labels";
  import Page from "../../layout/Page.svelte";
  import FailedTests from "../probe/FailedTests.svelte";
  import { listFailedTests } from "../probe/failures";
  import { projects } from "../../state/projects.svelte";
  import ScanStatus from "../projects/ScanStatus.svelte";
  import FindingList from "./FindingList.svelte";
  import FindingsByProject from "./FindingsByProject.svelte";
  import { groupFindings } from "./grouping";
  import { getPrefetchedFindings } from "./prefetch";
  import SuppressedFindings from "./SuppressedFindings.svelte";

  /** The empty-state content for each state of the login shell and the scan. Only `ready` is conclusive. */
  const emptyStates = {
    ready: {
      icon: CircleCheck,
      title: "No problems",
      text: "The files are checked again whenever they change.",
    },
    reading: {
      icon: CircleQuestionMark,
      title: "Still checking",
      text: "Commands, variables, env files and git are checked after your login shell starts.",
    },
    failed: {
      icon: CircleQuestionMark,
      title: "Partly checked",
      text: "No problems were found. The check used mcpdesk's environment, which may differ from Cursor's.",
    },
    scanning: {
      icon: CircleQuestionMark,
      title: "Still checking",
      text: "Nothing was found so far.",
    },
    incomplete: {
      icon: CircleQuestionMark,
      title: "Partly checked",
      text: "Nothing was found in the files that could be read.",
    },
  };

  const { overview }: { overview: Overview } = $props();
  const findingsQuery = createQuery(async () => {
    if (overview.allProjects) void projects.list;
    return getPrefetchedFindings(overview) ?? sendRequest("listFindings");
  });
  const listedFindings = $derived(findingsQuery.value ?? getPrefetchedFindings(overview));
  const suppressedQuery = createQuery(() => {
    if (overview.allProjects) void projects.list;
    return sendRequest("listSuppressedFindings");
  });
  const emptyState = $derived.by(() => {
    const { environment, allProjects } = overview;
    if (!allProjects || environment.state !== "ready") return environment.state;
    if (projects.isScanning || findingsQuery.isStale) return "scanning";
    const hasOmissions = projects.selectedRows.some(({ status }) => status.kind !== "checked");
    return hasOmissions || projects.list?.errors.length ? "incomplete" : "ready";
  });
  const groups = $derived(
    severities
      .map((severity) => ({
        severity,
        findings: listedFindings?.filter((finding) => finding.severity === severity) ?? [],
      }))
      .filter(({ findings }) => findings.length > 0),
  );
  const isComplete = $derived(severities.every((severity) => overview.omittedFindings[severity] === 0));
  const safeFixCount = $derived(listedFindings?.filter(({ fix }) => fix?.kind === "safe").length ?? 0);
</script>

<Page title="Problems" summary="In {formatFilePaths(overview)}">
  {#snippet actions()}
    <button
      class="button"
      title="Check again with the current variables and commands of your login shell"
      onclick={recheckEnvironment}
    >
      {overview.environment.state === "reading" ? "Checking…" : "Recheck"}
    </button>
    {#if safeFixCount > 0}
      <button
        class="button primary"
        title="Safe fixes do not change how a server runs"
        onclick={() => performAction({ kind: "fixAllSafe" }, { review: true })}
      >
        Fix all safe{isComplete ? ` (${safeFixCount})` : ""}…
      </button>
    {/if}
  {/snippet}
  {#if overview.environment.state === "failed"}
    <ErrorCallout error={overview.environment.failure} variant="warning" />
  {/if}
  <FailedTests />
  {#if overview.allProjects}
    <ScanStatus />
    {#if !isComplete}
      <p class="detail">Some problems are not listed. They appear as the listed ones are fixed.</p>
    {/if}
    <FindingsByProject findings={listedFindings ?? []} />
  {/if}
  {#each overview.allProjects ? [] : groups as { severity, findings } (severity)}
    {const omitted = $derived(overview.omittedFindings[severity])}
    <h2>{formatCount(findings.length + omitted, severity)}</h2>
    {#if omitted > 0}
      <p class="detail">{omitted} of them are not listed. They appear as the listed ones are fixed.</p>
    {/if}
    <FindingList groups={groupFindings(findings)} />
  {/each}
  <SuppressedFindings findings={suppressedQuery.value ?? []} isByProject={overview.allProjects !== null} />
  {#if suppressedQuery.value?.length === 0 && listedFindings?.length === 0 && listFailedTests().length === 0}<EmptyState
      {...emptyStates[emptyState]}
    />{/if}
</Page>
