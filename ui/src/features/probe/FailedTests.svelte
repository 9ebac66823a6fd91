<!-- The active servers whose last test failed, for the Problems view. -->
<script lang="ts">
  import CardList from "../../components/CardList.svelte";
  import GradedText from "../../components/GradedText.svelte";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import ScopeTag from "../../components/ScopeTag.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { probes } from "../../state/probes.svelte";
  import { formatCount } from "../../utils/labels";
  import { getServerKey } from "../../utils/server_id";
  import { formatAge } from "./age";
  import { listFailedTests } from "./failures";

  const failedRows = $derived(listFailedTests());
</script>

{#if failedRows.length > 0}
  <h2>{formatCount(failedRows.length, "failed test")}</h2>
  <CardList items={failedRows} getKey={({ id }) => getServerKey(id)}>
    {#snippet children({ id, state, failure, testedAt })}
      <li class="row">
        <span class="icon"><StatusIcon variant="error" label="error" /></span>
        <div class="grow">
          <div class="row">
            <button class="link" onclick={() => navigation.showServer(id)}>
              <bdi class="wrap">{id.name}</bdi>
            </button>
            <ScopeTag fileId={id.fileId} />
            <span class="detail">Tested {formatAge(testedAt)}</span>
          </div>
          <!-- The message may quote server output, in which backticks are not markup. -->
          <p class="wrap"><GradedText text={failure?.message ?? ""} /></p>
          {#if failure?.next}<p class="wrap">
              <strong>Next:</strong>
              <InlineCodeText text={failure.next} />
            </p>{/if}
        </div>
        <button class="button small" onclick={() => state !== null && probes.start({ servers: [id] })}>
          {state === null ? "Testing…" : "Test again"}
        </button>
      </li>
    {/snippet}
  </CardList>
{/if}

<style>
  li {
    gap: 12px;
  }
  .icon {
    align-self: start;
    padding-top: 5px;
  }
  .link {
    flex: 0 1 auto;
    font-size: 13px;
    font-weight: 600;
  }
  strong {
    font-weight: 600;
  }
</style>
