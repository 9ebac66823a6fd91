<!-- One section of the checklist. Renders nothing if `steps` is empty. -->
<script lang="ts">
  import type { SetupFix } from "../../bindings/SetupFix";
  import type { SetupStep } from "../../bindings/SetupStep";
  import CopyableText from "../../components/CopyableText.svelte";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import SuggestedActionButton from "../../components/SuggestedActionButton.svelte";
  import { performAction } from "../../state/changes.svelte";
  import ServerLinks from "./ServerLinks.svelte";

  const { title, steps }: { title: string; steps: SetupStep[] } = $props();

  const applyFix = (fix: SetupFix) =>
    performAction(fix.kind === "finding" ? { kind: "fix", findingId: fix.findingId } : fix, { review: true });
</script>

{#if steps.length > 0}
  <section class="stack" aria-label={title}>
    <h2>{title}</h2>
    <PaginatedList items={steps}>
      {#snippet children(visibleSteps)}
        <ul class="card">
          {#each visibleSteps as { id, message, servers, install, action, fix } (id)}
            <li class="row">
              <span class="icon"><StatusIcon variant="warning" label="To do" /></span>
              <div class="stack grow">
                <p class="wrap"><InlineCodeText text={message} /></p>
                <ServerLinks {servers} />
                {#if install?.command}<CopyableText text={install.command} />{/if}
                {#if install}<p class="detail">Instructions: {install.url}</p>{/if}
              </div>
              <SuggestedActionButton {action} />
              {#if fix}
                {const label = $derived(
                  fix.kind === "finding" ? fix.title.replaceAll("`", "") : "Use this value",
                )}
                <button type="button" class="button small" title={label} onclick={() => applyFix(fix)}>
                  <span class="clip">{label}…</span>
                </button>
              {/if}
            </li>
          {/each}
        </ul>
      {/snippet}
    </PaginatedList>
  </section>
{/if}

<style>
  .icon {
    align-self: start;
    padding-top: 2px;
  }
  .grow {
    gap: 2px;
  }
  .small {
    max-width: 34%;
  }
</style>
