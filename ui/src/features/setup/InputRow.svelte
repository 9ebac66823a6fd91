<!-- One missing value: typed in, or taken from a stored secret that the user selects. -->
<script lang="ts">
  import type { SetupInput } from "../../bindings/SetupInput";
  import SecretInput from "../../components/SecretInput.svelte";
  import CandidateList from "../secret-sources/CandidateList.svelte";
  import { answers } from "./answers.svelte";
  import ServerLinks from "./ServerLinks.svelte";

  const { input, hasStoredSecrets }: { input: SetupInput; hasStoredSecrets: boolean } = $props();
  const id = $props.id();
  const { value, storedId } = $derived(answers.getState(input));
</script>

<li class="stack">
  <div class="row heading">
    <label for={id} class="mono wrap">{input.name}</label>
    <ServerLinks servers={input.servers} />
  </div>
  {#if input.guidance}<blockquote id="{id}-guidance" class="wrap">{input.guidance}</blockquote>{/if}
  {#if storedId === null}
    <SecretInput
      {id}
      secret={input.default === null}
      placeholder={input.kind === "env-file" ? "Paste NAME=value lines" : undefined}
      aria-describedby="{input.guidance && `${id}-guidance`} {id}-storage"
      bind:value={() => value, (value) => answers.updateState(input, { value })}
    />
  {:else}
    <CandidateList bind:selectedId={() => storedId, (storedId) => answers.updateState(input, { storedId })} />
  {/if}
  <div class="row">
    <p id="{id}-storage" class="detail grow">{input.storage}</p>
    {#if hasStoredSecrets && input.kind !== "env-file"}
      {const label = $derived(storedId === null ? "Use a stored secret" : "Enter a value")}
      <button
        type="button"
        class="link"
        aria-label="{label} for {input.name}"
        onclick={() => answers.updateState(input, { storedId: storedId === null ? "" : null })}
      >
        {label}
      </button>
    {/if}
  </div>
</li>

<style>
  li {
    gap: 4px;
  }
  .heading {
    flex-wrap: wrap;
    row-gap: 0;
  }
  label {
    font-weight: 600;
  }
  blockquote {
    margin-bottom: 4px;
    padding-left: 8px;
    border-left: 2px solid var(--edge);
    white-space: pre-line;
  }
</style>
