<!-- The form field for one placeholder or input of an imported server. -->
<script lang="ts">
  import type { ImportInput } from "../../bindings/ImportInput";
  import SecretInput from "../../components/SecretInput.svelte";

  let {
    input,
    hasInitialFocus,
    value = $bindable(),
  }: { input: ImportInput; hasInitialFocus: boolean; value: string } = $props();
  const id = $props.id();
  const helpText = $derived(
    [
      input.description,
      input.choices.length > 0 && input.choices.length <= 8 && `One of ${input.choices.join(", ")}`,
      input.numeric && "A number",
      input.secret && "Kept out of the file",
    ]
      .filter(Boolean)
      .join(" · "),
  );
</script>

<div class="answer">
  <label for={id} class="mono wrap">{input.label}</label>
  <SecretInput
    {id}
    secret={input.secret}
    list={input.choices.length > 0 ? `${id}-choices` : undefined}
    placeholder={input.required ? "Required" : "Optional"}
    aria-required={input.required}
    aria-describedby="{id}-about"
    data-first={hasInitialFocus || undefined}
    bind:value
  />
  <datalist id="{id}-choices">
    {#each input.choices as choice, index (index)}<option value={choice}></option>{/each}
  </datalist>
  <p id="{id}-about" class="detail">{helpText}</p>
</div>

<style>
  .answer {
    display: grid;
    grid-template-columns: 210px minmax(0, 1fr);
    align-items: center;
    gap: 2px 12px;
  }
  p {
    grid-column: 2;
  }
</style>
