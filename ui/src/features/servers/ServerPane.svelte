<script lang="ts">
  import { untrack } from "svelte";
  import { sendRequest } from "../../api/client";
  import { ignoreNotFound } from "../../api/errors";
  import type { DraftView } from "../../bindings/DraftView";
  import type { Overview } from "../../bindings/Overview";
  import Callout from "../../components/Callout.svelte";
  import Tabs from "../../components/Tabs.svelte";
  import RevealAll from "../editor/RevealAll.svelte";
  import SaveBar from "../editor/SaveBar.svelte";
  import ServerFormEditor from "../editor/form/ServerFormEditor.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { isSameServer } from "../../utils/server_id";
  import { draft } from "../../state/draft.svelte";
  import { createQuery } from "../../state/query.svelte";
  import { probes } from "../../state/probes.svelte";
  import Comparison from "./Comparison.svelte";
  import { paneRequest } from "./pane.svelte";
  import ServerHeader from "./ServerHeader.svelte";
  import { workspace } from "../../state/workspace.svelte";

  type ServerTabId = "form" | "json" | "compare" | "status" | "tools";

  const { view, overview }: { view: DraftView; overview: Overview } = $props();
  const row = $derived(
    overview.rows.find(({ id }) => view.target.kind === "server" && isSameServer(id, view.target.server)),
  );
  const comparison = createQuery(async () =>
    row?.hasCounterpart ? sendRequest("compareServer", { server: row.id }).catch(ignoreNotFound) : null,
  );

  const tabs: { id: ServerTabId; label: string }[] = $derived([
    { id: "form", label: "Form" },
    { id: "json", label: "JSON" },
    ...(row?.hasCounterpart
      ? [
          {
            id: "compare" as const,
            label: `Compare with ${workspace.getScope(row.id.fileId) === "global" ? "project" : "global"}`,
          },
        ]
      : []),
    ...(row ? [{ id: "status" as const, label: "Status" }] : []),
    { id: "tools", label: "Tools" },
  ]);
  let selectedTab = $state<ServerTabId>("form");
  const tab = $derived(tabs.some(({ id }) => id === selectedTab) ? selectedTab : "form");

  // Switch to the form for a new server: pasted config must be visible before it is saved or run.
  $effect.pre(() => {
    void draft.generation;
    untrack(() => {
      if (draft.view?.target.kind === "new" && selectedTab !== "json") selectedTab = "form";
    });
  });

  $effect(() => {
    if (paneRequest.tools) [selectedTab, paneRequest.tools] = ["tools", false];
  });

  async function selectTab(next: ServerTabId) {
    // Flush pending input, so that the next tab's editor includes it.
    await draft.flushInput();
    navigation.focusTarget = null;
    selectedTab = next;
  }

  async function probeDraft() {
    await selectTab("tools");
    await probes.start("draft");
  }
</script>

<section class="grow" aria-label="Selected server">
  {#key draft.generation}<ServerHeader
      {view}
      {row}
      {overview}
      differenceCount={comparison.value?.differing}
      ontest={probeDraft}
    />{/key}
  <Tabs label="Server views" {tabs} current={tab} onselect={selectTab}>
    {#snippet tools()}
      {#if tab === "json"}<RevealAll />{/if}
    {/snippet}
    {#key draft.generation}
      {#if tab === "json"}
        {#await import("../editor/JsonEditor.svelte") then { default: JsonEditor }}
          <JsonEditor {view} label="The server as JSON" />
        {/await}
      {:else if tab === "tools"}
        {#await import("../probe/ToolsTab.svelte") then { default: ToolsTab }}<ToolsTab {overview} />{/await}
      {:else if tab === "status" && row}
        {#await import("../status/StatusTab.svelte") then { default: StatusTab }}<StatusTab {row} />{/await}
      {:else if tab === "compare"}
        {#if comparison.value}<Comparison comparison={comparison.value} />{/if}
      {:else if draft.form}
        <ServerFormEditor form={draft.form} {view} />
      {:else}
        <div class="unformed">
          <Callout
            variant="error"
            message="This entry is not a valid JSON object, so the form cannot show it."
          >
            <button class="button small" onclick={() => selectTab("json")}>Correct the JSON</button>
          </Callout>
        </div>
      {/if}
    {/key}
  </Tabs>
  <SaveBar {view} />
</section>

<style>
  section {
    /* The right padding limits every section to a readable form width. */
    --end: max(24px, 100% - 1100px);
    display: flex;
    flex-direction: column;
  }
  /* Limit the width when the server list is absent, for readability. */
  section:first-child {
    max-width: 900px;
    margin: 0 auto;
    box-shadow:
      0 0 0 1px var(--line),
      0 0 0 100vw var(--panel);
    clip-path: inset(0 -100vw);
  }
  .unformed {
    padding: 16px var(--end) 16px 24px;
  }
</style>
