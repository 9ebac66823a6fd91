<!-- Renders each "(observed)" and "(reported)" in a backend message as a label. -->
<script lang="ts">
  import GradeLabel from "./GradeLabel.svelte";

  const { text }: { text: string } = $props();
</script>

{#each text.split(/(?<= )\((observed|reported)\)(?=[.,:])/) as segment, index (index)}
  {#if index % 2 && (segment === "observed" || segment === "reported")}
    <GradeLabel grade={segment} />
  {:else}{segment}{/if}
{/each}
