<script lang="ts">
  import type { ServerLogView } from "../../bindings/ServerLogView";
  import Callout from "../../components/Callout.svelte";
  import CopyButton from "../../components/CopyButton.svelte";

  const { log }: { log: ServerLogView } = $props();
  let isAtEnd = true;

  /** Keeps the last entry visible, unless the user has scrolled up. */
  function followEnd(element: HTMLElement) {
    void log.text;
    if (isAtEnd) element.scrollTop = element.scrollHeight;
  }

  function handleScroll({ currentTarget }: { currentTarget: HTMLElement }) {
    isAtEnd = currentTarget.scrollHeight - currentTarget.scrollTop - currentTarget.clientHeight < 4;
  }
</script>

<div class="stack">
  <div class="row">
    <h2>{log.isTruncated ? "End of Cursor's log" : "Cursor's log"}</h2>
    <code class="grow clip muted" title={log.path}>{log.path}</code>
    <CopyButton text={log.text} label="the log" />
  </div>
  {#if log.hasUnreadSecrets}
    <Callout variant="hint" message="Some secrets may not be hidden. Check this log before you share it." />
  {/if}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be focusable) -->
  <pre
    class="mono wrap"
    role="region"
    aria-label="Cursor's log"
    tabindex="0"
    onscroll={handleScroll}
    {@attach followEnd}>{log.text}</pre>
</div>

<style>
  .stack {
    gap: 4px;
  }
  h2 {
    flex: none;
  }
  code {
    font-size: 11px;
  }
  pre {
    max-height: 320px;
    padding: 6px 10px;
    overflow-y: auto;
    border-radius: 6px;
    background: var(--panel);
    white-space: pre-wrap;
  }
</style>
