<script lang="ts">
  import KeyRound from "@lucide/svelte/icons/key-round";
  import { sendRequest } from "../../api/client";
  import type { Overview } from "../../bindings/Overview";
  import type { Secret } from "../../bindings/Secret";
  import type { SecretCategory } from "../../bindings/SecretCategory";
  import type { SecretUse } from "../../bindings/SecretUse";
  import EmptyState from "../../components/EmptyState.svelte";
  import Callout from "../../components/Callout.svelte";
  import CardList from "../../components/CardList.svelte";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import { formatCount } from "../../utils/labels";
  import { performAction } from "../../state/changes.svelte";
  import { projects } from "../../state/projects.svelte";
  import { createQuery } from "../../state/query.svelte";
  import Page from "../../layout/Page.svelte";
  import Spinner from "../probe/Spinner.svelte";
  import { listPlaintextUses, moveUses, provideVariable } from "./secret_actions";
  import SecretItem from "./SecretItem.svelte";
  import SecretUses from "./SecretUses.svelte";

  type Section = { title: string; secrets: Secret[]; isPlaintext?: boolean };

  const { overview }: { overview: Overview } = $props();
  const inventory = createQuery(() => sendRequest("listSecrets"));
  const missing = $derived(inventory.value?.missing ?? []);
  const secrets = $derived(inventory.value?.secrets ?? []);
  const omissions = $derived(inventory.value?.omissions ?? []);
  const MAX_VISIBLE_OMISSIONS = 3;

  /** The files that the views cover, or `null` for all of them. */
  const viewFileIds = $derived.by(() => {
    if (overview.allProjects?.path === null) return null;
    const projectFileIds = overview.allProjects ? projects.selectedRows.map(({ fileId }) => fileId) : [];
    return new Set([...overview.files.map(({ id }) => id), ...projectFileIds]);
  });
  const isInView = ({ fileId }: SecretUse) => viewFileIds?.has(fileId) ?? true;
  /** Whether the count in the top bar includes the secret. */
  const isPlaintextInView = (secret: Secret) => listPlaintextUses(secret).some(isInView);
  /** Whether only other projects or other clients use the secret. A flagged one is always listed first. */
  const isElsewhere = ({ category, copies, flag }: Secret) =>
    !overview.allProjects &&
    !flag &&
    category !== "unused" &&
    category !== "previous" &&
    !(copies.length > 0 && copies.every(({ uses }) => uses.length === 0)) &&
    !copies.some(({ uses }) => uses.some(isInView));
  const listedSecrets = $derived(secrets.filter((secret) => !isElsewhere(secret)));
  const selectCategory = (selected: SecretCategory) =>
    listedSecrets.filter(({ category }) => category === selected);
  const sections = $derived([
    {
      title: "In plain text",
      secrets: selectCategory("plaintext").filter(isPlaintextInView),
      isPlaintext: true,
    },
    {
      title: "In plain text in other files",
      secrets: selectCategory("plaintext").filter((secret) => !isPlaintextInView(secret)),
      isPlaintext: true,
    },
    { title: "Needs attention", secrets: selectCategory("needsAttention") },
    { title: omissions.length === 0 ? "Stored safely" : "Stored", secrets: selectCategory("stored") },
    { title: "From a command or 1Password", secrets: selectCategory("unverified") },
  ]);
  const laterSections = $derived([
    { title: "Used elsewhere on this machine", secrets: secrets.filter(isElsewhere) },
    { title: "Not in use", secrets: selectCategory("unused") },
  ]);
  const previousValues = $derived(selectCategory("previous"));
  /** Includes the copies in other projects, so that none is left behind. */
  const plaintextUses = $derived(listedSecrets.flatMap(listPlaintextUses));

  let showsPrevious = $state(false);

  /** Stable across a rotation, which changes the fingerprint. */
  const getSecretKey = ({ copies: [copy], fingerprint }: Secret) => copy?.stored ?? fingerprint;
</script>

{#snippet secretList(secrets: Secret[], isPlaintextSection = false)}
  <CardList items={secrets} getKey={getSecretKey}>
    {#snippet children(secret)}
      <SecretItem {secret} {isPlaintextSection} isComplete={omissions.length === 0} />
    {/snippet}
  </CardList>
{/snippet}

{#snippet sectionList(sections: Section[])}
  {#each sections.filter(({ secrets }) => secrets.length > 0) as { title, secrets, isPlaintext } (title)}
    <h2>
      {title} <span class="muted">{secrets.length}</span>
      {#if isPlaintext}<span class="detail">· Readable by any program that opens the file</span>{/if}
    </h2>
    {@render secretList(secrets, isPlaintext)}
  {/each}
{/snippet}

<Page title="Secrets" summary="Where each one is stored, who can read it, and its uses on this machine">
  {#snippet actions()}
    {#if plaintextUses.length > 0}
      <button class="button primary" onclick={() => moveUses(plaintextUses)}> Move all… </button>
    {/if}
  {/snippet}
  {#if !inventory.value}
    <p class="row detail" role="status"><Spinner size={12} /> Reading every known project…</p>
  {/if}
  {#if overview.profileFailure}<Callout variant="warning" message={overview.profileFailure} />{/if}
  {#if inventory.value?.indexError}
    <ErrorCallout error={inventory.value.indexError} />
  {:else if inventory.value?.indexWarning}
    <Callout variant="warning" message={inventory.value.indexWarning} action={{ kind: "repairSecrets" }} />
  {/if}
  {#each omissions.slice(0, MAX_VISIBLE_OMISSIONS) as message, index (index)}
    <Callout variant="warning" {message} />
  {/each}
  {#if omissions.length > MAX_VISIBLE_OMISSIONS}
    <details>
      <summary>{omissions.length - MAX_VISIBLE_OMISSIONS} more could not be read</summary>
      {#each omissions.slice(MAX_VISIBLE_OMISSIONS) as message, index (index)}<p class="detail">
          {message}
        </p>{/each}
    </details>
  {/if}
  {@render sectionList(sections.slice(0, 3))}
  {#if missing.length > 0}
    <h2>Required, but not set <span class="muted">{missing.length}</span></h2>
    <CardList items={missing} getKey={({ name }) => name}>
      {#snippet children({ name, uses })}
        <li class="row">
          <div class="grow"><code class="wrap">{name}</code><SecretUses {uses} /></div>
          <button class="button small" aria-label="Fill in {name}" onclick={() => provideVariable(name)}>
            Fill in…
          </button>
        </li>
      {/snippet}
    </CardList>
  {/if}
  {@render sectionList([...sections.slice(3), ...laterSections])}
  {#if previousValues.length > 0}
    <div>
      <button class="link" aria-expanded={showsPrevious} onclick={() => (showsPrevious = !showsPrevious)}>
        {showsPrevious ? "Hide" : "Show"}
        {formatCount(previousValues.length, "previous value")}
      </button>
    </div>
    {#if showsPrevious}{@render secretList(previousValues)}{/if}
  {/if}
  {#if inventory.value && !inventory.value.indexError && secrets.length + missing.length + omissions.length === 0}
    <EmptyState
      icon={KeyRound}
      title="No secrets found"
      text="A token that you type into a server's form goes to the keychain, and is listed here."
    />
  {/if}
  {#if secrets.some(({ copies }) => copies.some(({ stored, state }) => stored && state !== "noValue"))}
    <div>
      <button
        class="link"
        title="For uninstalling: every secret returns to its file"
        onclick={() => performAction({ kind: "uninstall" }, { review: true })}
      >
        Put everything back…
      </button>
    </div>
  {/if}
</Page>

<style>
  h2 span {
    margin-left: 4px;
    font-weight: 400;
  }
  code {
    font-weight: 600;
  }
</style>
