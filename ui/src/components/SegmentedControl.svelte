<script lang="ts" generics="Value">
  type Props = {
    label: string;
    options: { value: Value; label: string }[];
    current: Value;
    /** Whether the current option receives the focus when its dialog opens. */
    hasInitialFocus?: boolean;
    onselect: (value: Value) => unknown;
  };
  const { label, options, current, hasInitialFocus, onselect }: Props = $props();
  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each options as option (option.label)}
    <label class={{ chosen: option.value === current }}>
      <input
        class="covering"
        type="radio"
        {name}
        checked={option.value === current}
        data-first={(hasInitialFocus && option.value === current) || undefined}
        onclick={() => onselect(option.value)}
      />
      {option.label}
    </label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    width: max-content;
    padding: 2px;
    border-radius: 7px;
    background: var(--hover);
  }
  label {
    position: relative;
    padding: 0 12px;
    border-radius: 5px;
    color: var(--muted);
    font-weight: 500;
    line-height: 26px;
  }
  .chosen {
    background: var(--chosen);
    box-shadow: 0 1px 2px #0002;
    color: var(--text);
  }
  .covering {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    border-radius: 5px;
    appearance: none;
  }
</style>
