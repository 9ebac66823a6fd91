<script lang="ts">
  import { sendRequest } from "../../api/client";
  import { toErrorView } from "../../api/errors";
  import type { ErrorView } from "../../bindings/ErrorView";
  import type { SettingsView } from "../../bindings/SettingsView";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import DialogError from "../../components/dialogs/DialogError.svelte";
  import SegmentedControl from "../../components/SegmentedControl.svelte";
  import StatusIcon from "../../components/StatusIcon.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { capitalizeWord } from "../../utils/labels";
  import RegistryUrlField from "../import/RegistryUrlField.svelte";
  import SearchDirectoryList from "../projects/SearchDirectoryList.svelte";
  import { setTheme } from "./theme";

  const { closeDialog }: DialogProps<never> = $props();
  const id = $props.id();
  const themes = (["system", "light", "dark"] as const).map((value) => ({
    value,
    label: capitalizeWord(value),
  }));

  let settings = $state.raw<SettingsView>();
  /** The text of the timeout field while it differs from the stored value. */
  let editedTimeout = $state<string | null>(null);
  let errors = $state<Partial<Record<"file" | "timeout" | "cliLink", ErrorView | null>>>({});
  let registryField = $state<RegistryUrlField>();
  const fileError = $derived(errors.file ?? settings?.error);

  /** Resolves to `false` if `response` rejects. The error is then displayed at `field`. */
  async function applyResponse(field: keyof typeof errors, response: Promise<SettingsView>) {
    errors[field] = await response.then((view) => ((settings = view), null), toErrorView);
    return !errors[field];
  }
  void applyResponse("file", sendRequest("getSettings"));

  async function saveTimeout() {
    const seconds = editedTimeout;
    if (seconds === null) return true;
    const isSaved = await applyResponse("timeout", sendRequest("setTestTimeout", { seconds }));
    if (isSaved && editedTimeout === seconds) editedTimeout = null;
    return isSaved;
  }

  async function saveAndClose() {
    if ((await saveTimeout()) && (await registryField?.saveUrl()) !== false) closeDialog(null);
  }
</script>

<Dialog title="Settings" wide step={!settings} oncancel={() => closeDialog(null)} onsubmit={saveAndClose}>
  {#if fileError}<DialogError failure={fileError} />{/if}
  {#if settings}
    <ul class="card">
      <li class="row">
        <h3 class="grow">Theme</h3>
        <SegmentedControl
          label="Theme"
          options={themes}
          current={settings.theme}
          hasInitialFocus
          onselect={(theme) => applyResponse("file", setTheme(theme))}
        />
      </li>
      <li class="stack">
        <div class="row">
          <div class="grow">
            <h3>Test timeout</h3>
            <p class="detail" {id}>
              How long a test waits for a server that has no <code>startupTimeoutSec</code>.
            </p>
          </div>
          <input
            class="input"
            aria-label="Test timeout in seconds"
            aria-describedby={id}
            aria-invalid={Boolean(errors.timeout)}
            inputmode="numeric"
            autocomplete="off"
            bind:value={
              () => editedTimeout ?? String(settings?.testTimeoutSeconds), (text) => (editedTimeout = text)
            }
            onchange={saveTimeout}
          />
          <span class="muted">seconds</span>
        </div>
        {#if errors.timeout}<DialogError failure={errors.timeout} />{/if}
      </li>
      <li>
        <h3>Registry</h3>
        <div class="row registry"><RegistryUrlField bind:this={registryField} /></div>
      </li>
      <li class="stack">
        <h3>Search directories</h3>
        <SearchDirectoryList />
      </li>
      {#if settings.cliLink}
        <li class="stack">
          <div class="row">
            <div class="grow">
              <h3>Command line</h3>
              <p class="detail">
                Adds <code>mcpdesk</code> to <code>/usr/local/bin</code>. macOS may ask for your password.
              </p>
            </div>
            {#if settings.cliLink === "installed"}
              <span class="row" role="status"><StatusIcon variant="good" size={14} />Installed</span>
            {:else}
              <button
                type="button"
                class="button"
                onclick={() => applyResponse("cliLink", sendRequest("installCliLink"))}
              >
                Install
              </button>
            {/if}
          </div>
          {#if errors.cliLink}<DialogError failure={errors.cliLink} />{/if}
        </li>
      {/if}
    </ul>
  {/if}
  {#snippet buttons()}<button type="submit" class="button primary">Done</button>{/snippet}
</Dialog>

<style>
  ul {
    flex: none;
  }
  h3 {
    font-size: 13px;
    font-weight: 500;
  }
  input {
    width: 64px;
    text-align: end;
  }
  .registry {
    justify-content: space-between;
    min-height: 30px;
  }
</style>
