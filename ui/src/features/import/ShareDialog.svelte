<script lang="ts">
  import type { ServerExport } from "../../bindings/ServerExport";
  import Callout from "../../components/Callout.svelte";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { formatServerNames } from "../../utils/labels";
  import JsonText from "./JsonText.svelte";

  const { shared, closeDialog }: { shared: ServerExport } & DialogProps<never> = $props();
  let clientName = $state("Cursor");
  const client = $derived(shared.clients.find((it) => it.clientName === clientName));
  const exported = $derived(client ?? shared);
  const variables = $derived(exported.variables.map((name) => `\`${name}\``).join(", "));
  const links = $derived(shared.links.map(({ url }) => url));
  let copiedLabel = $state("");

  async function copyText(label: string, text: string) {
    await navigator.clipboard.writeText(text);
    copiedLabel = label;
  }
</script>

{#snippet sectionHeader(title: string, label: string, text: string)}
  <div class="row">
    <h3 class="grow">{title}</h3>
    <span class="detail" role="status">{copiedLabel === label ? "Copied" : ""}</span>
    <button type="button" class="button small" onclick={() => copyText(label, text)}>Copy {label}</button>
  </div>
{/snippet}

<Dialog
  title="Share {formatServerNames(shared.links)}"
  wide
  oncancel={() => closeDialog(null)}
  onsubmit={() => closeDialog(null)}
>
  <label class="row picker">
    Client
    <select class="input" bind:value={clientName} onchange={() => (copiedLabel = "")}>
      <option>Cursor</option>
      {#each shared.clients as { clientName: name } (name)}<option>{name}</option>{/each}
    </select>
  </label>
  <Callout
    variant="good"
    message="Secrets and your own paths are replaced by variables{client ? ' or placeholders' : ''}."
    help={variables && `To use it, others must set ${variables}.`}
  />
  {#each exported.notes as message (message)}
    <Callout variant={client ? "warning" : "hint"} {message} />
  {/each}
  {#if client}
    {const format = $derived(client.isToml ? "TOML" : "JSON")}
    {@render sectionHeader(`${format} for ${client.file}`, format, client.snippet)}
  {:else}
    {#if links.length === 1}
      {@render sectionHeader("Install link", "link", links.join())}
      <input class="input mono" aria-label="Install link" readonly value={links.join()} />
    {:else}
      {@render sectionHeader(`${links.length} install links, one per server`, "links", links.join("\n"))}
    {/if}
    {@render sectionHeader("JSON for mcp.json", "JSON", shared.snippet)}
  {/if}
  <JsonText text={exported.snippet} />
  {#snippet buttons()}<button type="submit" class="button primary">Done</button>{/snippet}
</Dialog>

<style>
  h3 {
    font-size: 13px;
    font-weight: 600;
  }
  .row {
    margin-bottom: -4px;
  }
  .picker {
    margin-bottom: 0;
  }
  select {
    padding-right: 28px;
    appearance: none;
    background-image:
      linear-gradient(45deg, transparent 50%, var(--muted) 50%),
      linear-gradient(135deg, var(--muted) 50%, transparent 50%);
    background-position:
      right 14px center,
      right 10px center;
    background-repeat: no-repeat;
    background-size: 4px 4px;
    color: inherit;
    font: inherit;
  }
  input {
    flex: none;
    background: var(--panel);
    text-overflow: ellipsis;
  }
</style>
