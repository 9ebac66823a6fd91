<script lang="ts">
  import type { AllowlistIssue } from "../../bindings/AllowlistIssue";
  import CardList from "../../components/CardList.svelte";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import LongText from "../../components/LongText.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";

  const { issues }: { issues: AllowlistIssue[] } = $props();
</script>

{#if issues.length > 0}
  <CardList items={issues} getKey={({ file }) => file} pageSize={5} label="Problems in permissions.json">
    {#snippet children({ severity, file, line, pattern, message })}
      <li class="row">
        <StatusIcon variant={severity} label={severity} size={14} />
        <p class="grow wrap">
          {#if pattern !== null}<bdi class="mono"><LongText text={pattern || '""'} /></bdi>{/if}
          <InlineCodeText text={message} />
        </p>
        <code class="muted">{file}{line === null ? "" : `:${line}`}</code>
      </li>
    {/snippet}
  </CardList>
{/if}

<style>
  :global(.card) > li {
    font-size: 12px;
    padding: 6px 10px;
  }
  bdi {
    margin-right: 4px;
    font-weight: 600;
  }
  code {
    flex: none;
    font-size: 11px;
  }
</style>
