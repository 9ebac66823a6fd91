<!-- Accepts any supported import text, then lists the servers parsed from it. -->
<script lang="ts">
  import { onDestroy, onMount } from "svelte";
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { ChangeAction } from "../../bindings/ChangeAction";
  import type { ImportSource } from "../../bindings/ImportSource";
  import type { ImportPreview } from "../../bindings/ImportPreview";
  import type { ErrorView } from "../../bindings/ErrorView";
  import type { FileId } from "../../bindings/FileId";
  import Callout from "../../components/Callout.svelte";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import DialogError from "../../components/dialogs/DialogError.svelte";
  import { performAction } from "../../state/changes.svelte";
  import { navigation } from "../../state/navigation.svelte";
  import { workspace } from "../../state/workspace.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { formatCount } from "../../utils/labels";
  import ClientList from "./ClientList.svelte";
  import ImportPreviewPanel from "./ImportPreviewPanel.svelte";
  import { toImportChoice, createDefaultSelection, listNotes, type ImportSelection } from "./selection";
  import RegistrySearch from "./RegistrySearch.svelte";
  import type { AddDialogOptions } from "./dialog_options";

  const { source, clients, closeDialog }: AddDialogOptions & DialogProps<never> = $props();

  /** Longer or multiline text is probably an accidental paste, and must not be sent to a registry. */
  const SEARCH_QUERY_PATTERN = /^.{1,100}$/;

  const SERVER_NAME_PATTERN = /^[\w@/-]+( [\w-]+){0,2}$/;

  /** Matches text that is too simple to contain a secret. */
  const NON_SECRET_PATTERN = /^[a-z@/. -]{1,60}$/;

  let text = $state("");
  /** Pasted text that failed to parse. It may contain a secret, so it is displayed only on request. */
  let hiddenPaste = $state("");
  let replacesAll = false;
  let textArea = $state<HTMLTextAreaElement>();
  let failure = $state.raw<ErrorView | null>(null);
  let busy = $state(false);
  let search = $state.raw<{ text: string } | null>(null);
  let parsedImport = $state.raw<ImportPreview | null>(null);
  let importId = 0;
  let selections = $state<ImportSelection[]>([]);
  /** The destination file. Set together with `parsedImport`. */
  let fileId = $state<FileId>();

  const choices = $derived(
    (parsedImport?.servers ?? []).flatMap((server, index) => {
      const choice = fileId && selections[index] && toImportChoice(server, selections[index], fileId);
      return parsedImport && choice ? [{ ...choice, importId: parsedImport.id, index }] : [];
    }),
  );

  /** The missing env files of the chosen servers. The checklist covers only servers that are on. */
  const missingEnvFiles = $derived.by(() => {
    const servers = choices.map(({ index }) => parsedImport?.servers[index]);
    return [...new Set(servers.flatMap((it) => (it?.enabled && it.missingEnvFile) || []))];
  });

  /** True if `text` contains no server config but is a plausible server name. */
  const suggestsSearch = $derived(failure?.code === "not-found" && SERVER_NAME_PATTERN.test(text.trim()));

  onMount(() => void (source && parseSource(source)));
  onDestroy(() => void sendRequest("discardImport", { importId }));

  async function runExclusive(task: () => Promise<unknown>) {
    if (busy) return;
    [busy, failure] = [true, null];
    await task().catch((error) => (failure = toErrorView(error)));
    busy = false;
  }

  function parseSource(from: ImportSource, { typed = false } = {}) {
    return runExclusive(async () => {
      hiddenPaste = "";
      const parsed = await sendRequest("parseImport", { source: from }).catch((error) => {
        if (from.kind === "text") {
          [text, hiddenPaste] =
            typed || NON_SECRET_PATTERN.test(from.text) ? [from.text, ""] : ["", from.text];
        }
        throw error;
      });
      // Clear the plaintext: the parsed result has its secrets masked.
      if (from.kind === "text") text = "";
      [parsedImport, importId, selections] = [parsed, parsed.id, parsed.servers.map(createDefaultSelection)];
      fileId = parsed.fileId;
      const reviewItems = parsed.servers.flatMap((it) => [
        it.inputs,
        listNotes(it, parsed.fileId),
        it.conflicts,
      ]);
      if (parsed.servers.length === 1 && ![parsed.notes, ...reviewItems].some((list) => list.length))
        await importSelection();
    });
  }

  /**
   * Opens a single new, enabled server in the form editor. Previews any other selection as one change, as it
   * does with `opensSetup`, because the checklist covers only saved entries.
   */
  async function importSelection({ opensSetup = false } = {}) {
    const [first] = choices;
    const server = first && parsedImport?.servers[first.index];
    if (!server || !fileId) return;
    if (!opensSetup && choices.length === 1 && server.enabled && !first.replacesExisting) {
      const request = { fileId, choice: first };
      await navigation.addServer(() => sendRequest("openImportDraft", request));
      closeDialog(null);
    } else {
      const action: ChangeAction = { kind: "import", fileId, choices, keepSecretsInFile: false, to: null };
      // Preview first, so that a validation error appears in this dialog, next to its inputs.
      await sendRequest("previewAction", { action });
      if (!(await performAction(action))) return;
      const id = { fileId, name: first.name.trim(), on: server.enabled };
      closeDialog(null);
      await (opensSetup ? navigation.showView("setup") : navigation.showServer(id));
    }
  }

  function submitForm() {
    if (parsedImport) return runExclusive(importSelection);
    if (text.trim()) return parseSource({ kind: "text", text }, { typed: true });
  }

  const returnToInput = () => ([parsedImport, failure] = [null, null]);

  async function openBlankForm() {
    await navigation.addServer();
    closeDialog(null);
  }

  function handleInput(event: Event) {
    failure = null;
    hiddenPaste = "";
    const isPaste = event instanceof InputEvent && /Paste|Drop/.test(event.inputType);
    if (isPaste && replacesAll && textArea?.value.trim())
      void parseSource({ kind: "text", text: textArea.value });
  }

  function handleBeforeInput() {
    replacesAll = !!textArea && textArea.selectionEnd - textArea.selectionStart === textArea.value.length;
  }

  function revealPaste() {
    [text, hiddenPaste] = [hiddenPaste, ""];
    textArea?.focus();
  }

  function handleKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void submitForm();
  }
</script>

{#snippet errorMessage()}
  {#if failure}
    <DialogError {failure}>
      {#if hiddenPaste}
        <button type="button" class="button small" onclick={revealPaste}>Show what was pasted</button>
      {/if}
    </DialogError>
  {/if}
{/snippet}

<Dialog title="Add server" wide step={parsedImport} oncancel={() => closeDialog(null)} onsubmit={submitForm}>
  {#if parsedImport && fileId}
    <ImportPreviewPanel {parsedImport} bind:selections bind:fileId />
    {#if missingEnvFiles.length > 0}
      {const subject = $derived(
        missingEnvFiles.length > 1
          ? `${missingEnvFiles.length} env files do`
          : `The env file \`${missingEnvFiles[0]}\` does`,
      )}
      <Callout variant="warning" message="{subject} not exist.">
        {#if !workspace.overview?.allProjects}
          <button
            type="button"
            class="button small"
            onclick={() => runExclusive(() => importSelection({ opensSetup: true }))}
          >
            Add and set up…
          </button>
        {/if}
      </Callout>
    {/if}
    {@render errorMessage()}
  {/if}
  <!-- Stays mounted while hidden, so that Back preserves the search results. -->
  <div class={["stack", "start", { hidden: parsedImport }]}>
    <textarea
      class="input mono"
      rows={text.includes("\n") ? 10 : search && text ? 1 : 4}
      aria-label="What to add"
      placeholder="Paste or drop JSON, a README, a URL, a command line or an install link. Or type a name and search the registry."
      autocomplete="off"
      autocapitalize="off"
      spellcheck="false"
      data-first={(!parsedImport && !clients?.length) || undefined}
      bind:this={textArea}
      bind:value={text}
      onbeforeinput={handleBeforeInput}
      oninput={handleInput}
      onkeydown={handleKeyDown}></textarea>
    {#if suggestsSearch}
      <Callout variant="hint" message="That is not a server's configuration. Search the registry for it?" />
    {:else if !parsedImport}{@render errorMessage()}{/if}
    <RegistrySearch
      {search}
      suggested={suggestsSearch}
      canSearch={SEARCH_QUERY_PATTERN.test(text.trim())}
      onsearch={() => ([search, failure] = [{ text: text.trim() }, null])}
      onchoose={parseSource}
    />
    {#if !search || !text}<ClientList
        preloadedClients={clients}
        hasInitialFocus={!parsedImport}
        onchoose={parseSource}
      />{/if}
  </div>
  {#snippet buttons()}
    <div class="grow">
      <button type="button" class="button" onclick={parsedImport ? returnToInput : openBlankForm}>
        {parsedImport ? "Back" : "Blank form"}
      </button>
    </div>
    <button type="button" class="button" onclick={() => closeDialog(null)}>Cancel</button>
    <button
      type="submit"
      class="button primary"
      disabled={parsedImport ? choices.length === 0 : !text.trim()}
    >
      {choices.length > 1 ? `Preview ${formatCount(choices.length, "server")}` : "Continue"}
    </button>
  {/snippet}
</Dialog>

<style>
  .start {
    flex: none;
    gap: 10px;
  }
  .hidden {
    display: none;
  }
  textarea {
    flex: none;
    padding: 8px 10px;
    resize: none;
  }
  textarea::placeholder {
    font-family: "Inter Variable", sans-serif;
    font-size: 13px;
  }
</style>
