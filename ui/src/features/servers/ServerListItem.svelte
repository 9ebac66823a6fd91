<script lang="ts" module>
  import { MediaQuery } from "svelte/reactivity";

  const narrow = new MediaQuery("max-width: 1040px");
  const MAX_NAME_LENGTH_BESIDE_STATUS = 9;
  const MAX_LISTED_TOOLS = 8;
</script>

<script lang="ts">
  import CornerDownRight from "@lucide/svelte/icons/corner-down-right";
  import type { ServerRow } from "../../bindings/ServerRow";
  import ScopeTag from "../../components/ScopeTag.svelte";
  import { performAction } from "../../state/changes.svelte";
  import { probes } from "../../state/probes.svelte";
  import { ignoreRepeatedClick } from "../../components/click";
  import { formatTokenCount } from "../probe/labels";
  import { getTokenCount, rowOrder } from "./row_order.svelte";
  import { selectStatusSource } from "../status/row_status";
  import RowStatus from "./RowStatus.svelte";
  import ServerSummary from "./ServerSummary.svelte";
  import { workspace } from "../../state/workspace.svelte";

  type Props = {
    row: ServerRow;
    selected: boolean;
    /** Whether several rows are selected. */
    isMultiple: boolean;
    hasOpenMenu: boolean;
    /** The index in the summary before which text is cut off first. */
    distinctiveOffset: number;
    /** A word of the filter that matched the name of a tool. */
    toolWord?: string;
    tabindex: number;
    onkeydown: (event: KeyboardEvent) => void;
    onclick: (event: MouseEvent) => void;
  };
  const {
    row,
    selected,
    isMultiple,
    hasOpenMenu,
    distinctiveOffset,
    toolWord,
    tabindex,
    onkeydown,
    onclick,
  }: Props = $props();
  const matchedTools = $derived(
    toolWord && probes.getResult(row.id)?.toolNames.filter((name) => name.toLowerCase().includes(toolWord)),
  );
  const tokenCount = $derived(rowOrder.key === "tokens" ? getTokenCount(row) : null);
  // In a narrow window, move the tags to the second line so that the name is not truncated.
  const isScopeBelow = $derived(narrow.current && row.state !== "overridden");
  const isStatusBelow = $derived(
    isScopeBelow &&
      row.id.on &&
      tokenCount === null &&
      row.id.name.length > MAX_NAME_LENGTH_BESIDE_STATUS &&
      selectStatusSource(row) !== "problems",
  );
  // An overridden entry is always global, so its single line omits the tag to fit a status.
  const isScopeOmitted = $derived(narrow.current && row.state === "overridden" && !!selectStatusSource(row));
  const switchTitle = $derived.by(() => {
    if (!row.id.on) return "Switch on";
    return workspace.overview?.project && workspace.getScope(row.id.fileId) === "global"
      ? "Switch off in every project. For this project only: More → Keep out of this project."
      : "Switch off";
  });

  const toggleServer = () =>
    performAction({ kind: "setEnabled", servers: [row.id], enabled: !row.id.on, bothScopes: false });
</script>

<div class={["server", row.state, { selected, hasOpenMenu }]}>
  {#if row.state !== "overridden"}
    <button
      role="switch"
      aria-checked={row.id.on}
      aria-label="{row.id.name}, {workspace.getScope(row.id.fileId)}"
      title={switchTitle}
      {tabindex}
      {onkeydown}
      onclick={ignoreRepeatedClick(toggleServer)}
    ></button>
  {/if}
  <button
    class="open"
    aria-current={selected && !isMultiple}
    aria-pressed={isMultiple ? selected : undefined}
    {tabindex}
    {onkeydown}
    {onclick}
  >
    <span class="row">
      {#if row.state === "overridden"}<CornerDownRight size={12} />{/if}
      <bdi class="name clip" title={row.id.name}>{row.id.name}</bdi>
      {#if !isScopeBelow && !isScopeOmitted}<ScopeTag fileId={row.id.fileId} />{/if}
      {#if row.state === "overridden"}<span class="clip">overridden</span>{/if}
      {#if !isStatusBelow}<RowStatus {row} />{/if}
    </span>
    {#if row.state !== "overridden"}<span class="row">
        {#if isScopeBelow}<ScopeTag fileId={row.id.fileId} />{/if}
        {#if matchedTools}
          <code class="clip muted">Tools: {matchedTools.slice(0, MAX_LISTED_TOOLS).join(", ")}</code>
        {:else}
          <ServerSummary summary={row.summary} {distinctiveOffset} />
        {/if}
        {#if tokenCount !== null}<span class="tokens muted">{formatTokenCount(tokenCount)}</span>{/if}
        {#if isStatusBelow}<RowStatus {row} />{/if}
      </span>{/if}
  </button>
</div>

<style>
  .server {
    position: relative;
    height: 100%;
    border-radius: 7px;
  }
  .server:hover {
    background: var(--hover);
  }
  .server.selected {
    background: var(--accent-soft);
  }
  .hasOpenMenu {
    box-shadow: inset 0 0 0 1px var(--accent);
  }
  .open {
    display: block;
    width: 100%;
    height: 100%;
    padding: 0 10px 0 46px;
    border-radius: 7px;
    outline-offset: -2px;
  }
  .row {
    gap: 6px;
  }
  .name {
    font-weight: 600;
  }
  code {
    display: block;
    font-size: 11px;
  }
  .tokens {
    flex: none;
    margin-left: auto;
    font-size: 11px;
  }
  .off .name,
  .overridden {
    color: var(--muted);
  }
  .overridden {
    font-size: 12px;
  }
  .overridden .name {
    font-weight: 400;
  }
  /* An overridden row has the same name as the preceding row. */
  @media (max-width: 1040px) {
    .overridden .name {
      margin-right: -6px;
      font-size: 0;
    }
  }
  [role="switch"] {
    position: absolute;
    top: 12px;
    left: 10px;
    width: 26px;
    height: 25px;
    border-radius: 8px;
  }
  [role="switch"]::before,
  [role="switch"]::after {
    content: "";
    position: absolute;
    inset: 5px 0;
    border-radius: 8px;
    background: var(--off);
  }
  [role="switch"]::after {
    inset: 7px 13px 7px 2px;
    background: #fff;
  }
  [aria-checked="true"]::before {
    background: var(--accent-fill);
  }
  [aria-checked="true"]::after {
    translate: 11px;
  }
</style>
