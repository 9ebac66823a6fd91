<!-- A view of one word of the command line. Edits go to the same draft as the Arguments field. -->
<script lang="ts">
  import { sendRequest } from "../../api/client";
  import type { PackageField } from "../../bindings/PackageField";
  import type { ServerId } from "../../bindings/ServerId";
  import { performAction } from "../../state/changes.svelte";
  import { draft } from "../../state/draft.svelte";
  import { toasts } from "../../state/toasts.svelte";
  import Field from "../editor/form/Field.svelte";
  import Spinner from "../probe/Spinner.svelte";
  import { createEdits } from "./edits";
  import { openVersionsDialog } from "./open_dialog";

  type Props = { field: PackageField; server: ServerId | null; showsPackage: boolean };
  const { field, server, showsPackage }: Props = $props();
  const label = $derived(field.ecosystem === "container" ? "Image" : "Package");
  /** The text being typed. A partial spec may parse into other parts, so it is not read back until blur. */
  let typed = $state.raw<{ package: string; version: string } | null>(null);
  const values = $derived(typed ?? { package: field.package, version: field.version });
  /** Keeps the input while a partial name changes `showsPackage`. */
  let isPackageFocused = $state(false);
  let isPinning = $state(false);
  let versionInput: HTMLInputElement | undefined = $state();

  function updatePart(part: "package" | "version", text: string) {
    typed = { ...values, [part]: text };
    const input = { index: field.index, package: typed.package.trim(), version: typed.version.trim() };
    if (input.package) void draft.applyEdit({ kind: "package", input });
  }

  async function endTyping() {
    const last = typed;
    await draft.flushInput();
    if (typed === last) typed = null;
  }

  async function pinVersion() {
    if (isPinning) return;
    isPinning = true;
    try {
      const statuses = await sendRequest("checkVersions", { server, onlyUnpinned: true });
      const status = statuses.find(({ index }) => index === field.index);
      const edits = createEdits("pin", status ? [status] : []);
      if (edits.length === 0) toasts.show({ title: "Not pinned", help: status?.reason });
      else if (await performAction({ kind: "setVersions", action: "pin", edits })) versionInput?.focus();
    } finally {
      isPinning = false;
    }
  }
</script>

{#if showsPackage || isPackageFocused}
  <Field {label}>
    <input
      class="input mono"
      aria-label={label}
      spellcheck="false"
      value={values.package}
      oninput={({ currentTarget }) => updatePart("package", currentTarget.value)}
      onfocus={() => (isPackageFocused = true)}
      onblur={() => {
        isPackageFocused = false;
        void endTyping();
      }}
    />
  </Field>
{/if}
{#if field.isFromRegistry || typed}
  <Field label="Version">
    <div class="row">
      <input
        class="input mono grow"
        aria-label="Version"
        placeholder="latest"
        spellcheck="false"
        value={values.version}
        oninput={({ currentTarget }) => updatePart("version", currentTarget.value)}
        onblur={endTyping}
        bind:this={versionInput}
      />
      {#if server}
        {const title = $derived(draft.dirty ? "Save first" : "Asks the registry")}
        {#if field.canPin}
          <button class="button" {title} disabled={draft.dirty} onclick={pinVersion}>
            {#if isPinning}<Spinner />{/if}Pin
          </button>
        {/if}
        <button class="button" {title} disabled={draft.dirty} onclick={() => openVersionsDialog(server)}>
          Check for updates
        </button>
      {/if}
    </div>
  </Field>
{/if}
