<script lang="ts">
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { RegistryBaseUrl } from "../../bindings/RegistryBaseUrl";

  const { onchange }: { onchange?: () => unknown } = $props();

  let address = $state.raw<RegistryBaseUrl | null>(null);
  let editedUrl = $state<string | null>(null);
  let errorMessage = $state("");
  let edited = false;

  async function applyResponse(response: Promise<RegistryBaseUrl>) {
    try {
      [address, editedUrl, errorMessage] = [await response, null, ""];
    } catch (error) {
      errorMessage = toErrorView(error).message;
    }
  }
  void applyResponse(sendRequest("getRegistryUrl"));

  /** Saves the URL being edited, if any. Resolves to `false` if the backend rejects it. */
  export async function saveUrl() {
    if (editedUrl === null) return true;
    const previousUrl = address?.url;
    await applyResponse(sendRequest("setRegistryUrl", { url: editedUrl }));
    if (address?.url !== previousUrl) onchange?.();
    return !errorMessage;
  }

  function startEditing() {
    [editedUrl, edited] = [address?.url ?? "", true];
  }

  function handleKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    if (event.key === "Enter") void saveUrl();
    else [editedUrl, errorMessage] = [null, ""];
  }
</script>

{#if editedUrl === null}
  <span class="detail clip">{address?.url ?? errorMessage}</span>
  {#if address?.overridden}
    <span class="detail">(set by MCPDESK_REGISTRY)</span>
  {:else if address || errorMessage}
    <button
      type="button"
      class="link"
      onclick={startEditing}
      {@attach (link) => void (edited && link.focus())}
    >
      Change registry
    </button>
  {/if}
{:else}
  <input
    class="input mono grow"
    aria-label="Registry address"
    placeholder="Empty for the official registry"
    autocomplete="off"
    spellcheck="false"
    bind:value={editedUrl}
    onkeydown={handleKeyDown}
    {@attach (input) => (input.focus(), input.select())}
  />
  {#if errorMessage}<span class="error grow" role="alert">{errorMessage}</span>{/if}
  <button type="button" class="button" onclick={saveUrl}>Use</button>
{/if}

<style>
  .error {
    color: var(--error);
    font-size: 12px;
  }
</style>
