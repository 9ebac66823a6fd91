<!-- One location of a secret: who can read it there, and its uses. -->
<script lang="ts">
  import type { SecretLocation } from "../../bindings/SecretLocation";
  import type { SecretRow } from "../../bindings/SecretRow";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import Menu from "../../components/Menu.svelte";
  import SuggestedActionButton from "../../components/SuggestedActionButton.svelte";
  import { performAction } from "../../state/changes.svelte";
  import { editVariable } from "../changes/variable_dialog";
  import { locationNames } from "../../utils/labels";
  import { buildCopyMenu, fillInSecret } from "./secret_actions";
  import SecretUses from "./SecretUses.svelte";

  type Props = { copy: SecretRow; secretName: string; hasMenu: boolean; showsLocation: boolean };
  const { copy, secretName, hasMenu, showsLocation }: Props = $props();
  const readerNames: Record<SecretLocation, string> = {
    plaintext: "any program that opens the file",
    keychain: "the servers that use it, and no others",
    env: "all your programs, the agent included",
    "env-file": "any program that opens that ignored file",
    command: "the servers that use it, and no others",
    "one-password": "the server that op run starts",
  };
  const hasValue = $derived(copy.state !== "noValue");
  const isUsed = $derived(copy.uses.length > 0);
  /** The status of these copies would only repeat who can read them. */
  const isStatusImplied = $derived(
    copy.delivered && !copy.tracked && (copy.stored !== null || copy.uses[0]?.field !== "envFile"),
  );
  const isReady = $derived(isStatusImplied && copy.stored !== null);
  const menuItems = $derived(hasMenu ? buildCopyMenu(copy) : []);
  const menuSubject = $derived(
    copy.uses[0]?.server ? `${copy.name} of ${copy.uses[0].server.name}` : copy.name,
  );
</script>

<div class="copy row">
  <div class="grow">
    {#if hasValue && showsLocation}
      <p class="detail">
        <span class="location" title="Readable by {readerNames[copy.location]}">
          {locationNames[copy.location]}
        </span>
        {#if copy.location === "env" && isUsed && copy.name !== secretName}<code>{copy.name}</code> ·{/if}
        {isUsed && !isReady ? `Readable by ${readerNames[copy.location]}` : copy.status}
      </p>
    {/if}
    <SecretUses uses={copy.uses} />
    {#if isUsed && !isStatusImplied}<p class="detail status wrap">
        <InlineCodeText text={copy.status} />
      </p>{/if}
  </div>
  {#if !hasValue && copy.stored && copy.action?.kind !== "bindSecret"}
    {const stored = $derived(copy.stored)}
    <button
      class="button small"
      aria-label="Fill in {copy.name}"
      onclick={() => fillInSecret(copy.name, stored)}
    >
      Fill in…
    </button>
  {:else if copy.state === "unconfirmed" && copy.uses[0]}
    {const { fileId, project } = $derived(copy.uses[0])}
    <button
      class="button small"
      aria-label="Confirm {copy.name} for {project}"
      onclick={() => performAction({ kind: "confirmVariable", fileId, name: copy.name })}
    >
      Confirm…
    </button>
    <button
      class="button small"
      aria-label="Use own value for {copy.name} in {project}"
      onclick={() => editVariable(copy.name, fileId)}
    >
      Use own value…
    </button>
  {:else}
    <SuggestedActionButton action={copy.action} subject={copy.name} />
  {/if}
  {#if menuItems.length > 0}
    <Menu label="This copy: {menuSubject}" small items={() => menuItems}>This copy</Menu>
  {/if}
</div>

<style>
  .copy {
    align-items: start;
  }
  .location {
    margin-right: 4px;
    padding: 1px 7px;
    border-radius: 9px;
    background: var(--hover);
    white-space: nowrap;
  }
  .status {
    color: var(--text);
  }
  code {
    font-size: 11px;
  }
</style>
