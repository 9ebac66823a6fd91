<script lang="ts">
  import FileX from "@lucide/svelte/icons/file-x";
  import FolderOpen from "@lucide/svelte/icons/folder-open";
  import type { Overview } from "../../bindings/Overview";
  import EmptyState from "../../components/EmptyState.svelte";
  import Callout from "../../components/Callout.svelte";
  import Tabs from "../../components/Tabs.svelte";
  import ProjectFileMenu from "../projects/ProjectFileMenu.svelte";
  import JsonEditor from "./JsonEditor.svelte";
  import { openInCursor, revealFile } from "./open_file";
  import RevealAll from "./RevealAll.svelte";
  import SaveBar from "./SaveBar.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { draft } from "../../state/draft.svelte";
  import { scopeNames } from "../../utils/labels";

  const { overview }: { overview: Overview } = $props();
  const tabs = $derived(
    overview.files.map(({ id, scope, error }) => ({
      id,
      label: `${scopeNames[scope]} file${error ? " (broken)" : ""}`,
    })),
  );
  const file = $derived(overview.files.find(({ id }) => id === navigation.fileId));
  const view = $derived(draft.view?.target.kind === "file" ? draft.view : null);
</script>

<div class="files grow">
  <h1 class="unseen">Files</h1>
  <Tabs label="Files" {tabs} current={navigation.fileId} onselect={(id) => navigation.showFile(id)}>
    {#snippet tools()}
      {#if overview.allProjects}<ProjectFileMenu />{/if}
      <RevealAll />
      <code class="clip muted">{file?.path}{file?.exists ? "" : " (created when you save)"}</code>
      {#if file?.exists}
        <button class="button small" onclick={() => openInCursor(file.id)}>Open in Cursor</button>
        <button
          class="icon-button"
          aria-label="Reveal the file"
          title="Reveal the file"
          onclick={() => revealFile(file.id)}
        >
          <FolderOpen size={15} />
        </button>
      {/if}
    {/snippet}
    {#if view}
      {#if view.hasSuspendedDraft}
        <div class="notice">
          <Callout
            variant="hint"
            message="Your unsaved server is kept. It opens again after you repair this file."
          />
        </div>
      {/if}
      {#key draft.generation}<JsonEditor {view} label="The whole file" />{/key}
    {:else if file?.error}
      <EmptyState
        icon={FileX}
        title="{file.path} cannot be read"
        text="{file.error.message} {file.error.help}"
      />
    {/if}
  </Tabs>
  {#if view}<SaveBar {view} />{/if}
</div>

<style>
  .files {
    display: flex;
    flex-direction: column;
    padding-top: 4px;
  }
  .notice {
    padding: 8px 24px 0;
  }
  code {
    margin-left: 8px;
  }
</style>
