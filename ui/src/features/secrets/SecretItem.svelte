<!-- One secret: its name, its flag and every copy of its value. -->
<script lang="ts">
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { Secret } from "../../bindings/Secret";
  import type { SecretCategory } from "../../bindings/SecretCategory";
  import type { SecretRow } from "../../bindings/SecretRow";
  import CopyableText from "../../components/CopyableText.svelte";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import Menu from "../../components/Menu.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";
  import StatusIcon, { type StatusVariant } from "../../components/StatusIcon.svelte";
  import * as actions from "./secret_actions";
  import SecretCopy from "./SecretCopy.svelte";

  type Props = {
    secret: Secret;
    /** False while a file that may hold a plaintext copy has not been read. */
    isComplete: boolean;
    isPlaintextSection: boolean;
  };
  const { secret, isComplete, isPlaintextSection }: Props = $props();
  /** The section's heading states the location, unless the copies differ in it. */
  const showsLocation = $derived(!isPlaintextSection || !secret.copies.every(actions.isPlaintext));
  const MAX_VISIBLE_COPIES = 8;
  const variants: Record<SecretCategory, StatusVariant> = {
    plaintext: "warning",
    needsAttention: "warning",
    stored: "good",
    unverified: "hint",
    unused: "hint",
    previous: "hint",
  };
  const isTracked = $derived(secret.flag?.kind === "tracked" || secret.copies.some(({ tracked }) => tracked));
  const variant = $derived(
    isTracked ? "error" : secret.category === "stored" && !isComplete ? "hint" : variants[secret.category],
  );
  const source = $derived(actions.findValueSource(secret));
  const movableUses = $derived(actions.listMovableUses(secret));
  const usedCopies = $derived(secret.copies.filter(({ stored, uses }) => stored && uses.length > 0));
  /** The stored copy whose commands are in the secret's own menu. */
  const mainCopy = $derived(
    [usedCopies, secret.copies].find((copies) => copies.length === 1)?.find(({ stored }) => stored),
  );
  const menuItems = $derived([
    ...actions.buildSecretMenu(secret),
    ...(mainCopy ? actions.buildCopyMenu(mainCopy) : []),
  ]);

  /** The plaintext occurrences merged by status, then the stored copies, unused ones last. */
  const copies = $derived.by(() => {
    const plaintext = secret.copies.filter(actions.isPlaintext);
    const merged = [...new Map(plaintext.map((copy) => [copy.status, copy])).values()].map(
      (copy): SecretRow => ({
        ...copy,
        uses: plaintext.filter(({ status }) => status === copy.status).flatMap(({ uses }) => uses),
      }),
    );
    const others = secret.copies.filter((copy) => !actions.isPlaintext(copy));
    return [
      ...merged,
      ...others.toSorted((left, right) => Number(!left.uses.length) - Number(!right.uses.length)),
    ];
  });

  let isRevealed = $state(false);
</script>

<li class="row">
  <span class="icon"><StatusIcon {variant} /></span>
  <div class="grow stack body">
    <div class="row">
      <div class="row grow head">
        <code class="name wrap">{secret.name}</code>
        {#if secret.tag}
          <code class="detail" title="Equal values have the same tag. The tag does not reveal the value.">
            #{secret.tag}
          </code>
        {/if}
        {#if secret.replacedOn}<span class="detail">Replaced on {secret.replacedOn}</span>{/if}
      </div>
      {#if source}
        <button
          class="link"
          aria-label="{isRevealed ? 'Hide' : 'Show'} {secret.name}"
          onclick={() => (isRevealed = !isRevealed)}
        >
          {isRevealed ? "Hide" : "Show"}
        </button>
      {/if}
      {#if movableUses.length > 0}
        <button
          class="button small"
          aria-label="Move {secret.name}"
          onclick={() => actions.moveUses(movableUses)}
        >
          Move…
        </button>
      {/if}
      {#if secret.canRotate}
        <button
          class="button small"
          aria-label="Rotate {secret.name}"
          onclick={() => actions.rotateSecret(secret)}
        >
          Rotate…
        </button>
      {/if}
      {#if menuItems.length > 0}<Menu label="More for {secret.name}" small items={() => menuItems}>
          More
        </Menu>{/if}
    </div>
    {#if isRevealed && source}
      {#await sendRequest("revealSecret", { source })}
        <p class="detail">Reading…</p>
      {:then value}
        <CopyableText text={value} label="the secret" />
      {:catch error}
        <ErrorCallout error={toErrorView(error)} />
      {/await}
    {/if}
    {#if secret.flag && !secret.copies.some(({ tracked }) => tracked && secret.flag?.kind === "tracked")}
      <p class="flag wrap">
        {secret.flag.message}
        <button
          class="link"
          aria-label="Dismiss the flag of {secret.name}"
          onclick={() => actions.dismissFlag(secret)}
        >
          Dismiss
        </button>
      </p>
    {/if}
    <PaginatedList items={copies} size={MAX_VISIBLE_COPIES}>
      {#snippet children(visibleCopies)}
        {#each visibleCopies as copy, index (copy.stored ? `${copy.stored} ${copy.location} ${copy.uses[0]?.fileId}` : index)}
          <SecretCopy
            {copy}
            {showsLocation}
            secretName={secret.name}
            hasMenu={copy.stored !== mainCopy?.stored}
          />
        {/each}
      {/snippet}
    </PaginatedList>
    <PaginatedList items={secret.clientCopies} size={MAX_VISIBLE_COPIES}>
      {#snippet children(visibleCopies)}
        {#each visibleCopies as { client, server, shortPath, line }, index (index)}
          <p class="detail">
            {#if showsLocation}<span class="location">In plain text</span>{/if}
            {client}{server ? `: ${server}` : ""} · <code>{shortPath}:{line}</code> · mcpdesk does not write this
            file
          </p>
        {/each}
      {/snippet}
    </PaginatedList>
  </div>
</li>

<style>
  li {
    align-items: start;
    gap: 12px;
  }
  .icon {
    padding-top: 4px;
  }
  .body {
    gap: 6px;
  }
  .head {
    flex-wrap: wrap;
    align-items: baseline;
    row-gap: 2px;
  }
  .name {
    font-weight: 600;
  }
  .location {
    margin-right: 4px;
    padding: 1px 7px;
    border-radius: 9px;
    background: var(--hover);
    white-space: nowrap;
  }
  p code {
    font-size: 11px;
  }
  .flag {
    font-size: 12px;
  }
  .link {
    margin-right: 4px;
  }
</style>
