<script lang="ts">
  import LoaderCircle from "@lucide/svelte/icons/loader-circle";

  const { size = 13 }: { size?: number } = $props();
</script>

<span><LoaderCircle {size} /></span>

<style>
  span {
    display: flex;
    flex: none;
  }
  @media (prefers-reduced-motion: no-preference) {
    span {
      animation: turn 1s steps(12) infinite;
    }
  }
  @keyframes turn {
    to {
      rotate: 1turn;
    }
  }
</style>
