<script lang="ts">
  import type { DraftView } from "../../bindings/DraftView";
  import type { Overview } from "../../bindings/Overview";
  import type { ServerRow } from "../../bindings/ServerRow";
  import Menu from "../../components/Menu.svelte";
  import ScopeTag from "../../components/ScopeTag.svelte";
  import SegmentedControl from "../../components/SegmentedControl.svelte";
  import { saveDraft } from "../../state/changes.svelte";
  import { draft } from "../../state/draft.svelte";
  import { formatCount, scopeNames } from "../../utils/labels";
  import { buildServerMenu } from "./menu";
  import { paneRequest } from "./pane.svelte";

  type Props = {
    view: DraftView;
    row?: ServerRow;
    overview: Overview;
    differenceCount?: number;
    ontest: () => unknown;
  };
  const { view, row, overview, differenceCount, ontest }: Props = $props();
  const target = $derived(view.target);
  const isNew = $derived(target.kind === "new");
  const fileId = $derived(target.kind === "server" ? target.server.fileId : target.fileId);

  const savedName = $derived(target.kind === "server" ? target.server.name : null);
  /** Whether the name input is active. Resets to `false` when `savedName` changes. */
  let renaming = $derived.by(() => (void savedName, false));
  const file = $derived(overview.files.find((file) => file.id === fileId));

  const statusText = $derived.by(() => {
    const differences =
      differenceCount === undefined
        ? ""
        : differenceCount
          ? `They differ in ${formatCount(differenceCount, "field")}.`
          : "They are the same.";
    if (file?.error && !isNew) return "The file has an error. This is the last valid version.";
    if (row?.state === "off" && file?.scope === "global" && overview.project)
      return "Switched off: Cursor does not see this entry in any project. For one project only, switch it on and choose More, Keep out of this project.";
    if (row?.state === "off") return "Switched off: Cursor does not see this entry.";
    if (row?.state === "overridden") return `Overridden by the project entry. ${differences}`;
    const overrides = overview.rows.some(
      ({ id, state }) => state === "overridden" && id.name === row?.id.name,
    );
    return overrides ? `Overrides the global entry. ${differences}` : "";
  });

  $effect(() => {
    if (paneRequest.rename) [renaming, paneRequest.rename] = [true, false];
  });

  function focusInput(input: HTMLInputElement) {
    input.select();
    input.focus();
  }

  function handleNameKeyDown({ key, isComposing }: KeyboardEvent) {
    if (savedName === null || isComposing || (key !== "Enter" && key !== "Escape")) return;
    renaming = false;
    if (key === "Enter") void saveDraft();
    else draft.setName(savedName);
  }
</script>

<header>
  <div class="title grow">
    {#if renaming || draft.name !== savedName}
      <h1 class="unseen">{isNew ? "New server" : view.name}</h1>
      <input
        class="input"
        aria-label="Name"
        placeholder="Name of the server"
        autocomplete="off"
        spellcheck="false"
        data-first
        bind:value={() => draft.name, (name) => draft.setName(name)}
        onfocus={() => (renaming = true)}
        onblur={() => (renaming = false)}
        onkeydown={handleNameKeyDown}
        {@attach focusInput}
      />
    {:else}
      <h1 class="wrap" title={view.name} ondblclick={() => (renaming = true)}><bdi>{view.name}</bdi></h1>
    {/if}
    {#if isNew && overview.project}
      <SegmentedControl
        label="Scope"
        options={overview.files.map((file) => ({ value: file.id, label: scopeNames[file.scope] }))}
        current={fileId}
        onselect={(fileId) => draft.applyEdit({ kind: "file", fileId })}
      />
    {:else}
      <ScopeTag {fileId} />
    {/if}
    <code class="clip muted" title={view.location}>{view.location}</code>
  </div>
  <button class="button" title="Test this server, with any unsaved changes" onclick={ontest}>Test</button>
  {#if row}
    <Menu label="More" items={() => buildServerMenu([row])}>More</Menu>
  {/if}
  {#if statusText}<p class="muted">{statusText}</p>{/if}
</header>

<style>
  header {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 8px;
    padding: 16px var(--end) 2px 24px;
  }
  .title {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 2px 8px;
    min-height: 30px;
  }
  h1 {
    max-height: calc(4 * 1.3em);
    overflow: hidden;
    line-height: 1.3;
  }
  @media (max-width: 1040px) {
    h1 {
      font-size: 16px;
    }
  }
  input {
    flex: 1 1 220px;
    max-width: 420px;
    font-size: 15px;
    font-weight: 600;
  }
  input::placeholder {
    font-weight: 400;
  }
  code {
    font-size: 11px;
  }
  p {
    width: 100%;
  }
</style>
