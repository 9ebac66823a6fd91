<!-- An unset variable of an imported server, with the button that gives it a value. -->
<script lang="ts">
  import Callout from "../../components/Callout.svelte";
  import { provideVariable } from "../secrets/secret_actions";

  const { name }: { name: string } = $props();
  let isProvided = $state(false);
</script>

{#if isProvided}
  <Callout variant="good" message={`\`${name}\` is stored.`} />
{:else}
  <Callout variant="warning" message={`\`${name}\` is not set.`}>
    <button
      type="button"
      class="button small"
      aria-label="Fill in {name}"
      onclick={async () => (isProvided = await provideVariable(name))}
    >
      Fill in…
    </button>
  </Callout>
{/if}
