<script lang="ts">
  import type { FindingView } from "../../bindings/FindingView";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import ScopeTag from "../../components/ScopeTag.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import SuggestedActionButton from "../../components/SuggestedActionButton.svelte";
  import { performAction } from "../../state/changes.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { projects } from "../../state/projects.svelte";
  import { workspace } from "../../state/workspace.svelte";
  import { ignoreRepeatedClick } from "../../components/click";
  import { formatFixLabel } from "../editor/fixes";

  type Props = {
    finding: FindingView;
    /** In a group, replaces the message, so that the group's heading is not repeated. */
    groupedText?: string;
  };
  const { finding, groupedText }: Props = $props();
  const isGrouped = $derived(groupedText !== undefined);
  const project = $derived(
    isGrouped && workspace.overview?.allProjects
      ? projects.selectedRows.find(({ fileId }) => fileId === finding.fileId)
      : undefined,
  );

  function applyFix({ id, fileId, pointer, fix }: FindingView) {
    if (fix?.kind === "moveSecret")
      return performAction(
        { kind: "moveSecrets", pointers: [{ fileId, pointer }], to: null },
        { review: true },
      );
    return performAction({ kind: "fix", findingId: id }, { review: fix?.kind === "review" });
  }
</script>

<li class={["row", { isGrouped }]}>
  {#if !isGrouped}<span class="icon">
      <StatusIcon variant={finding.severity} label={finding.severity} />
    </span>{/if}
  <div class="grow">
    <div class="row where">
      <!-- The window does not edit a policy file. -->
      {#if finding.rule === "invalid-policy"}
        <bdi class="wrap name">{finding.path}</bdi>
      {:else}
        <button class="link name" onclick={() => navigation.showInFile(finding)}>
          <bdi class="wrap">{finding.server?.name ?? finding.path}</bdi>
        </button>
      {/if}
      {#if project}<bdi class="detail" title={project.path}>{project.name}</bdi>{:else}<ScopeTag
          fileId={finding.fileId}
        />{/if}
      <code class="wrap muted" title={finding.rule}>
        {[finding.field, `line ${finding.line}`].filter(Boolean).join(" · ")}
      </code>
    </div>
    {#if groupedText !== ""}<p class="wrap"><InlineCodeText text={groupedText ?? finding.message} /></p>{/if}
  </div>
  {#if !isGrouped || finding.action?.kind !== "pinVersions"}<SuggestedActionButton
      action={finding.action}
    />{/if}
  {#if finding.fix}
    <button
      class="button small"
      title={finding.fix.title}
      onclick={ignoreRepeatedClick(() => applyFix(finding))}
    >
      <span class="clip">{formatFixLabel(finding.fix, finding.fix.kind !== "safe")}</span>
    </button>
  {/if}
</li>

<style>
  li {
    gap: 12px;
  }
  .isGrouped {
    padding: 3px 0;
  }
  .icon {
    align-self: start;
    padding-top: 5px;
  }
  .where {
    flex-wrap: wrap;
    row-gap: 0;
  }
  .name {
    max-width: 100%;
    font-size: 13px;
    font-weight: 600;
  }
  code {
    font-size: 11px;
  }
  .small {
    max-width: 34%;
  }
</style>
