<!-- One imported server: its name conflict, its inputs, and notes on unsupported fields. -->
<script lang="ts">
  import type { ImportConflict } from "../../bindings/ImportConflict";
  import type { ImportedServerView } from "../../bindings/ImportedServerView";
  import type { FileId } from "../../bindings/FileId";
  import Callout from "../../components/Callout.svelte";
  import SegmentedControl from "../../components/SegmentedControl.svelte";
  import SideBySide from "../../components/SideBySide.svelte";
  import InputField from "./InputField.svelte";
  import MissingVariable from "./MissingVariable.svelte";
  import { listNotes, type ImportSelection } from "./selection";
  import { workspace } from "../../state/workspace.svelte";

  type Props = {
    server: ImportedServerView;
    isMultiple: boolean;
    fileId: FileId;
    conflict?: ImportConflict;
    selection: ImportSelection;
  };
  let { server, isMultiple, fileId, conflict, selection = $bindable() }: Props = $props();

  const conflictStrategies: { value: ImportSelection["onConflict"]; label: string }[] = [
    { value: "skip", label: "Skip" },
    { value: "rename", label: "Rename" },
    { value: "replace", label: "Replace" },
  ];
  const isIncluded = $derived(conflict ? selection.onConflict !== "skip" : selection.isSelected);
  /** Above this count, optional inputs are collapsed so that the required inputs stay visible. */
  const OPTIONAL_INPUT_LIMIT = 8;
  const inputs = $derived(server.inputs.map((input, index) => ({ input, index })));
  const optionalInputs = $derived(inputs.filter(({ input }) => !input.required));
  const isCollapsible = $derived(optionalInputs.length > OPTIONAL_INPUT_LIMIT);
  let isExpanded = $state(false);
  const lines = $derived(
    (conflict?.differences ?? []).map(({ field, existing, incoming }) => ({
      field,
      left: existing,
      right: incoming,
    })),
  );
</script>

{#snippet inputFields(list: typeof inputs)}
  {#each list as { input, index } (index)}
    <InputField
      {input}
      hasInitialFocus={!isMultiple}
      bind:value={() => selection.inputValues[index] ?? "", (value) => (selection.inputValues[index] = value)}
    />
  {/each}
{/snippet}

<div class="row head">
  {#if isMultiple}
    <input
      type="checkbox"
      aria-label="Import {server.name}"
      bind:checked={
        () => isIncluded,
        (isSelected) =>
          conflict
            ? (selection.onConflict = isSelected ? "rename" : "skip")
            : (selection.isSelected = isSelected)
      }
    />
  {/if}
  <div class="grow">
    <div class="row">
      <bdi class="name wrap">{server.name}</bdi>
      {#if !server.enabled}<span class="detail">Will be switched off</span>{/if}
    </div>
    <code class="clip muted" title={server.summary}>{server.summary}</code>
  </div>
</div>
<div class={["stack", "more", { multiple: isMultiple }]}>
  {#if conflict}
    <Callout
      variant={lines.length > 0 ? "warning" : "hint"}
      message={lines.length > 0
        ? `The ${workspace.getScope(conflict.fileId)} file has a different server with this name.`
        : `The ${workspace.getScope(conflict.fileId)} file already has the same server.`}
    />
    {#if lines.length > 0}<SideBySide left="Existing" right="Incoming" {lines} />{/if}
    <div class={["row", { hidden: isMultiple && lines.length === 0 && !isIncluded }]}>
      <SegmentedControl
        label="What to do with {server.name}"
        options={conflictStrategies}
        current={selection.onConflict}
        onselect={(strategy) => (selection.onConflict = strategy)}
      />
      {#if selection.onConflict === "rename"}
        <input
          class="input grow"
          aria-label="New name for {server.name}"
          autocomplete="off"
          spellcheck="false"
          bind:value={() => selection.name ?? conflict.freeName, (name) => (selection.name = name)}
        />
      {/if}
    </div>
  {/if}
  {#if isIncluded}
    {@render inputFields(isCollapsible ? inputs.filter(({ input }) => input.required) : inputs)}
    {#if isCollapsible}
      <div>
        <button
          type="button"
          class="link"
          aria-expanded={isExpanded}
          onclick={() => (isExpanded = !isExpanded)}
        >
          {isExpanded ? "Hide" : "Show"}
          {optionalInputs.length} optional settings
        </button>
      </div>
      {#if isExpanded}{@render inputFields(optionalInputs)}{/if}
    {/if}
    {#each server.missingVariables as name (name)}<MissingVariable {name} />{/each}
    {#each listNotes(server, fileId) as message (message)}<Callout variant="hint" {message} />{/each}
  {/if}
</div>

<style>
  .head {
    gap: 10px;
  }
  .name {
    font-weight: 600;
  }
  code {
    display: block;
    font-size: 11px;
  }
  .more {
    gap: 8px;
  }
  .more:has(:global(*)) {
    margin-top: 10px;
  }
  .hidden {
    display: none;
  }
  .more > :global(.hint) {
    padding-left: 0;
  }
  .multiple {
    margin-left: 26px;
  }
</style>
