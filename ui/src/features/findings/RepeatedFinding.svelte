<!-- The findings of one rule, with a single fix for all of them. -->
<script lang="ts">
  import type { FindingView } from "../../bindings/FindingView";
  import { ignoreRepeatedClick } from "../../components/click";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import SuggestedActionButton from "../../components/SuggestedActionButton.svelte";
  import { performAction } from "../../state/changes.svelte";
  import FindingItem from "./FindingItem.svelte";
  import type { FindingGroup } from "./grouping";

  const { findings }: { findings: FindingGroup } = $props();
  const COLLAPSED_COUNT = 3;
  let isExpanded = $state(false);

  const [{ rule, severity, message }] = $derived(findings);
  const hasOneMessage = $derived(findings.every((finding) => finding.message === message));
  /** The messages of unpinned packages differ only in the package's name, which each item then displays. */
  const isPackageList = $derived(!hasOneMessage && rule === "unpinned-package" && severity === "hint");
  const heading = $derived.by(() => {
    if (isPackageList) return "These packages have no exact version, so they can change without notice.";
    return hasOneMessage ? message : `${findings.length} similar problems`;
  });
  const getItemText = (finding: FindingView) =>
    hasOneMessage ? "" : ((isPackageList ? /^`[^`]+`/.exec(finding.message)?.[0] : null) ?? finding.message);
  const secrets = $derived(findings.filter(({ fix }) => fix?.kind === "moveSecret"));
  /** The Versions dialog covers every server, so the group offers it once. */
  const pinAction = $derived(findings.find(({ action }) => action?.kind === "pinVersions")?.action);
  const fixCount = $derived(
    secrets.length || findings.filter(({ fix }) => fix?.kind === "safe" || fix?.kind === "review").length,
  );

  function fixFindings() {
    const pointers = secrets.map(({ fileId, pointer }) => ({ fileId, pointer }));
    return performAction(
      pointers.length > 0 ? { kind: "moveSecrets", pointers, to: null } : { kind: "fixRule", rule, severity },
      { review: true },
    );
  }
</script>

<li>
  <div class="row heading">
    <span class="icon"><StatusIcon variant={severity} label={severity} /></span>
    <div class="grow">
      <p class="wrap"><InlineCodeText text={heading} /></p>
      <p class="detail">
        {#if hasOneMessage || isPackageList}{findings.length} times ·{/if} <code>{rule}</code>
      </p>
    </div>
    <SuggestedActionButton action={pinAction} />
    {#if fixCount > 1}
      <button class="button small" onclick={ignoreRepeatedClick(fixFindings)}>
        {secrets.length > 0 ? "Move" : "Fix"}
        {fixCount === findings.length ? `all ${fixCount}` : `${fixCount} of ${findings.length}`}…
      </button>
    {/if}
  </div>
  <div class="occurrences">
    <PaginatedList items={isExpanded ? findings : findings.slice(0, COLLAPSED_COUNT)} size={50}>
      {#snippet children(visibleFindings)}
        <ul>
          {#each visibleFindings as finding (finding.id)}<FindingItem
              {finding}
              groupedText={getItemText(finding)}
            />{/each}
        </ul>
      {/snippet}
    </PaginatedList>
    {#if findings.length > COLLAPSED_COUNT}
      <button class="link" aria-expanded={isExpanded} onclick={() => (isExpanded = !isExpanded)}>
        {isExpanded ? "Show fewer" : `Show ${findings.length - COLLAPSED_COUNT} more`}
      </button>
    {/if}
  </div>
</li>

<style>
  .heading {
    align-items: start;
    gap: 12px;
  }
  .icon {
    padding-top: 2px;
  }
  code {
    font-size: 11px;
  }
  .occurrences {
    margin: 6px 0 0 27px;
    padding-left: 12px;
    border-left: 2px solid var(--line);
  }
</style>
