<script lang="ts">
  import Plus from "@lucide/svelte/icons/plus";
  import { tick } from "svelte";
  import type { ServerForm } from "../../../bindings/ServerForm";
  import CopyableText from "../../../components/CopyableText.svelte";
  import { draft } from "../../../state/draft.svelte";
  import Field from "./Field.svelte";
  import ListField from "./ListField.svelte";
  import { usesAuth } from "./pointers";
  import ValueField from "./ValueField.svelte";

  const { form, callbacks }: { form: ServerForm; callbacks: string[] } = $props();

  // `isExpanded` is never reset to `false`, so that clearing a field does not unmount the field.
  let isExpanded = $state(false);
  $effect.pre(() => {
    if (usesAuth(form)) isExpanded = true;
  });

  async function expandSection() {
    isExpanded = true;
    await tick();
    document.querySelector<HTMLElement>("[data-pointer='/auth/CLIENT_ID']")?.focus();
  }
</script>

{#if isExpanded}
  <h2>OAuth client</h2>
  <Field label="Client ID">
    <ValueField
      label="Client ID"
      pointer="/auth/CLIENT_ID"
      value={form.clientId}
      oninput={(clientId) => draft.updateForm({ clientId })}
    />
  </Field>
  <Field label="Client secret">
    <ValueField
      label="Client secret"
      pointer="/auth/CLIENT_SECRET"
      placeholder="Optional"
      markable
      value={form.clientSecret}
      oninput={(clientSecret) => draft.updateForm({ clientSecret })}
    />
  </Field>
  <ListField
    label="Scopes"
    noun="scope"
    pointer="/auth/scopes"
    items={form.scopes}
    onchange={(scopes) => draft.updateForm({ scopes })}
  />
  <Field label="Callback URLs">
    {#each callbacks as url (url)}<CopyableText text={url} />{/each}
    <p class="detail">Register both with the provider: one is for Cursor's desktop app, one for the web.</p>
  </Field>
{:else}
  <Field label="OAuth client">
    <div class="offer">
      <button class="link" onclick={expandSection}><Plus size={13} />Add client ID</button>
      <p class="detail">
        Only if the provider gave you one. Otherwise Cursor registers itself when you sign in.
      </p>
    </div>
  </Field>
{/if}

<style>
  h2 {
    padding-top: 14px;
    border-top: 1px solid var(--line);
  }
  .offer {
    padding-top: 3px;
  }
</style>
