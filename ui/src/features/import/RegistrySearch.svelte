<!-- The registry URL and the search results. No request is sent until `search` is set. -->
<script lang="ts">
  import Search from "@lucide/svelte/icons/search";
  import { untrack } from "svelte";
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { ImportSource } from "../../bindings/ImportSource";
  import type { ErrorView } from "../../bindings/ErrorView";
  import type { ListingView } from "../../bindings/ListingView";
  import ErrorCallout from "../../components/ErrorCallout.svelte";
  import RegistryUrlField from "./RegistryUrlField.svelte";

  type Props = {
    search: { text: string } | null;
    canSearch: boolean;
    suggested: boolean;
    onsearch: () => unknown;
    onchoose: (source: ImportSource) => unknown;
  };
  const { search, canSearch, suggested, onsearch, onchoose }: Props = $props();

  let listings = $state.raw<ListingView[]>([]);
  let nextCursor = $state<string | null>(null);
  let failure = $state.raw<ErrorView | null>(null);
  let loading = $state(false);
  let latestRequestId = 0;
  let urlField = $state<{ saveUrl: () => Promise<boolean> }>();
  /** Whether a search request has been sent since the registry URL last changed. */
  let hasSearched = $state(false);

  $effect(() => {
    if (!search) return;
    [listings, nextCursor] = [[], null];
    untrack(() => void loadNextPage());
  });

  /** Results and cursors are valid only for the registry that returned them. */
  function clearResults() {
    latestRequestId++;
    [listings, nextCursor, failure, loading, hasSearched] = [[], null, null, false, false];
  }

  async function loadNextPage() {
    // Save the URL being edited first, so that the request uses the displayed URL.
    if (!(await urlField?.saveUrl())) return clearResults();
    const requestId = ++latestRequestId;
    [loading, failure, hasSearched] = [true, null, true];
    try {
      const page = await sendRequest("searchRegistry", { query: search?.text ?? "", cursor: nextCursor });
      if (requestId === latestRequestId)
        [listings, nextCursor] = [[...listings, ...page.listings], page.nextCursor];
    } catch (error) {
      if (requestId === latestRequestId) failure = toErrorView(error);
    }
    if (requestId === latestRequestId) loading = false;
  }
</script>

<div class="row">
  <button
    type="button"
    class="button"
    disabled={!canSearch}
    onclick={onsearch}
    {@attach (button) => void (suggested && button.focus())}
  >
    <Search size={14} /> Search the registry
  </button>
  <RegistryUrlField bind:this={urlField} onchange={clearResults} />
</div>
{#if listings.length > 0}
  <ul class="card" aria-label="Search results">
    {#each listings as { id, name, title, description, version, deprecated, installOptions, notes } (id)}
      <li class="row">
        <div class="grow">
          <div class="row">
            <bdi class="name clip">{title || name}</bdi>
            <code class="clip muted">{title ? name : ""} {version}</code>
            {#if deprecated}<span class="deprecated">Deprecated</span>{/if}
          </div>
          <p class="detail">{description} {installOptions.length === 0 ? notes.join(" ") : ""}</p>
        </div>
        <div class="row options">
          {#each installOptions as kind, optionIndex (optionIndex)}
            <button
              type="button"
              class="button small"
              aria-label="Add {kind} {name}"
              onclick={() => onchoose({ kind: "registry", listingId: id, optionIndex })}
            >
              Add {kind}
            </button>
          {/each}
        </div>
      </li>
    {/each}
  </ul>
{/if}
{#if failure}
  <div role="alert">
    <ErrorCallout error={failure}>
      <button type="button" class="button small" onclick={loadNextPage}>Try again</button>
    </ErrorCallout>
  </div>
{:else if nextCursor}
  <div>
    <button type="button" class="link" onclick={() => loading || loadNextPage()}>More results</button>
  </div>
{/if}
<p class="detail" role="status">
  {#if loading}Searching…{:else if search && hasSearched && !failure && !nextCursor && listings.length === 0}No
    server name contains “{search.text}”.{/if}
</p>

<style>
  .name {
    flex: none;
    max-width: 70%;
    font-weight: 600;
  }
  code {
    font-size: 11px;
  }
  .options {
    flex-wrap: wrap;
    justify-content: end;
    max-width: 45%;
  }
  .deprecated {
    color: var(--warning);
    font-size: 11px;
  }
  [role="status"]:empty {
    position: absolute;
  }
</style>
