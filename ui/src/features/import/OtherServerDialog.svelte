<!-- The read-only details of a server of another client or of a plugin. -->
<script lang="ts">
  import type { OtherServerView } from "../../bindings/OtherServerView";
  import Callout from "../../components/Callout.svelte";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import SideBySide from "../../components/SideBySide.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import JsonText from "./JsonText.svelte";
  import { openAddDialog } from "./open_dialog";

  const { server, closeDialog }: { server: OtherServerView } & DialogProps<never> = $props();
  const { source, counterpart, importId } = $derived(server);
  const lines = $derived(
    counterpart?.differences.map(({ field, existing, incoming }) => ({
      field,
      left: existing,
      right: incoming,
      differs: true,
    })) ?? [],
  );

  function closeAndRun(action: () => unknown) {
    void action();
    closeDialog(null);
  }
</script>

<Dialog title={server.name} wide oncancel={() => closeDialog(null)} onsubmit={() => closeDialog(null)}>
  <p class="muted wrap">
    {#if source.plugin !== null}
      The plugin <bdi>{source.plugin}</bdi> adds this server to Cursor. Switch it off or remove it in {source.client}.
    {:else}
      A server of {source.client}{#if server.project}&nbsp;in <bdi>{server.project}</bdi>{/if}{server.enabled
        ? ""
        : ", switched off"}. mcpdesk only reads this file.
    {/if}
  </p>
  <code class="detail wrap">{source.shortPath}</code>
  {#each server.secrets as secret (secret)}
    <Callout
      variant="warning"
      message={`\`${secret.field}\` is a secret in plaintext, on line ${secret.line}.`}
    />
  {/each}
  {#if counterpart}
    {const subject = $derived(`\`${counterpart.name}\` in ${counterpart.shortPath}`)}
    {#if lines.length > 0}
      <Callout variant="warning" message="It differs from {subject}." />
      <SideBySide left="Cursor" right={source.label} {lines} />
    {:else if server.drift === "unknown"}
      <Callout variant="hint" message="It could not be compared in full with {subject}." />
    {:else}
      <Callout variant="good" message="It is the same as {subject}." />
    {/if}
  {/if}
  <JsonText text={server.text} />
  {#if server.notes.length > 0}
    {#if importId !== null}<h3>When converted for Cursor</h3>{/if}
    {#each server.notes as message (message)}<Callout variant="hint" {message} />{/each}
  {/if}
  {#snippet buttons()}
    {#if counterpart}
      <button
        type="button"
        class="button"
        onclick={() => closeAndRun(() => navigation.showServer(counterpart.server))}
      >
        Open Cursor's entry
      </button>
    {/if}
    {#if importId !== null && server.drift !== "same"}
      <button
        type="button"
        class="button"
        onclick={() => closeAndRun(() => openAddDialog({ source: { kind: "otherServer", importId } }))}
      >
        Import…
      </button>
    {/if}
    <button type="submit" class="button primary">Close</button>
  {/snippet}
</Dialog>

<style>
  h3 {
    font-size: 13px;
    font-weight: 600;
  }
</style>
