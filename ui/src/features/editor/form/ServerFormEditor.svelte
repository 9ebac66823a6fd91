<script lang="ts">
  import X from "@lucide/svelte/icons/x";
  import { untrack } from "svelte";
  import { sendRequest } from "../../../api/client";
  import type { DraftFinding } from "../../../bindings/DraftFinding";
  import type { DraftView } from "../../../bindings/DraftView";
  import type { PackageField } from "../../../bindings/PackageField";
  import type { ServerForm } from "../../../bindings/ServerForm";
  import LongText from "../../../components/LongText.svelte";
  import PaginatedList from "../../../components/PaginatedList.svelte";
  import SegmentedControl from "../../../components/SegmentedControl.svelte";
  import DraftFindings from "../DraftFindings.svelte";
  import { navigation } from "../../../state/navigation.svelte";
  import { draft } from "../../../state/draft.svelte";
  import PackageFields from "../../versions/PackageFields.svelte";
  import AuthFields from "./AuthFields.svelte";
  import Field from "./Field.svelte";
  import ListField from "./ListField.svelte";
  import PairsField from "./PairsField.svelte";
  import { joinPointer, getFieldPointers } from "./pointers";
  import ValueField from "./ValueField.svelte";

  const { form, view }: { form: ServerForm; view: DraftView } = $props();
  const transportOptions = [
    { value: false, label: "Local command" },
    { value: true, label: "Remote URL" },
  ];
  const fieldPointers = $derived(getFieldPointers(form));
  /** The rule whose findings the form omits, because the header and the comparison tab display them. */
  const HEADER_RULE_ID = "name-in-both-files";
  const generalFindings = $derived(
    view.findings.filter(({ pointer, rule }) => !fieldPointers.has(pointer) && rule !== HEADER_RULE_ID),
  );

  /** Whether a row of Arguments already displays the package on its own. */
  const hasOwnArgument = (field: PackageField) =>
    !!view.form?.args.some((argument) => argument.startsWith(field.package) && !argument.includes(" "));

  async function chooseEnvFile() {
    const envFile = await sendRequest("chooseEnvFile");
    if (envFile !== null) draft.updateForm({ envFile });
  }

  function focusTargetField(element: HTMLElement) {
    const focusTarget = untrack(() => navigation.focusTarget);
    if (!focusTarget || !("pointer" in focusTarget)) return;
    [...element.querySelectorAll<HTMLElement>("[data-pointer]")]
      .find(({ dataset }) => focusTarget.pointer === dataset.pointer)
      ?.focus();
  }
</script>

<div class="form" {@attach focusTargetField}>
  {@render findingList(generalFindings.filter(({ severity }) => severity !== "hint"))}
  <Field label="Runs as">
    <SegmentedControl
      label="Runs as"
      options={transportOptions}
      current={form.remote}
      onselect={(remote) => draft.updateForm({ remote })}
    />
  </Field>
  {#if form.remote}
    <Field label="URL">
      <ValueField
        label="URL"
        pointer="/url"
        placeholder="https://example.com/mcp"
        markable
        value={form.url}
        oninput={(url) => draft.updateForm({ url })}
      />
    </Field>
    <PairsField
      label="Headers"
      noun="header"
      pointer="/headers"
      pairs={form.headers}
      onchange={(headers) => draft.updateForm({ headers })}
    />
    <AuthFields {form} callbacks={view.callbackUrls} />
  {:else}
    <Field label="Command">
      <ValueField
        label="Command"
        pointer="/command"
        placeholder="npx, uvx, docker or a full path"
        value={form.command}
        oninput={(command) => draft.updateForm({ command })}
      />
    </Field>
    <ListField
      label="Arguments"
      noun="argument"
      pointer="/args"
      items={form.args}
      onchange={(args) => draft.updateForm({ args })}
    />
    {#each view.packages as field (field.index)}
      <PackageFields
        {field}
        showsPackage={view.packages.length > 1 || !hasOwnArgument(field)}
        server={view.target.kind === "server" ? view.target.server : null}
      />
    {/each}
    <PairsField
      label="Environment"
      noun="variable"
      pointer="/env"
      pairs={form.env}
      onchange={(env) => draft.updateForm({ env })}
    />
    <Field label="Env file">
      <ValueField
        label="Env file"
        pointer="/envFile"
        placeholder="None"
        value={form.envFile}
        oninput={(envFile) => draft.updateForm({ envFile })}
      >
        {#snippet after()}<button class="button" onclick={chooseEnvFile}>Browse…</button>{/snippet}
      </ValueField>
    </Field>
  {/if}
  {#if form.other.length > 0}
    <Field label="Other fields">
      <PaginatedList items={form.other} size={50}>
        {#snippet children(visibleFields)}
          {#each visibleFields as { key, value }, index (index)}
            <div class="other row">
              <code class="grow wrap">
                {key}:
                <span class="muted">
                  <LongText text={view.form?.other.find((field) => field.key === key)?.value ?? value} />
                </span>
              </code>
              <button
                class="icon-button"
                aria-label="Remove {key}"
                title="Remove"
                onclick={() => draft.updateForm({ other: form.other.toSpliced(index, 1) })}
              >
                <X size={14} />
              </button>
            </div>
            <DraftFindings
              findings={view.findings.filter(({ pointer }) => pointer === joinPointer("", key))}
            />
          {/each}
        {/snippet}
      </PaginatedList>
    </Field>
  {/if}
  {@render findingList(generalFindings.filter(({ severity }) => severity === "hint"))}
</div>

{#snippet findingList(findings: DraftFinding[])}
  {#if findings.length > 0}<div class="stack"><DraftFindings {findings} /></div>{/if}
{/snippet}

<style>
  .form {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 14px;
    padding: 16px var(--end) 24px 24px;
    overflow-y: auto;
    container-type: inline-size;
  }
  .other {
    align-items: start;
    gap: 4px;
  }
  code {
    padding: 6px 10px;
    border-radius: 6px;
    background: var(--panel);
  }
</style>
