<!-- Names the project of the entry or file that was opened from All projects, and returns there. -->
<script lang="ts">
  import ArrowLeft from "@lucide/svelte/icons/arrow-left";
  import type { Overview } from "../bindings/Overview";
  import { navigation } from "../state/navigation.svelte";

  const { overview }: { overview: Overview } = $props();
</script>

<nav class="row" aria-label="Location">
  <button class="link" onclick={() => navigation.returnToOrigin()}>
    <ArrowLeft size={14} />Back to {navigation.originView === "servers" ? "the table" : navigation.originView}
  </button>
  <bdi class="clip">{overview.project?.name ?? "Global file"}</bdi>
  <span class="clip muted">{overview.project?.path}</span>
</nav>

<style>
  nav {
    flex: none;
    height: 32px;
    padding: 0 12px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
    font-size: 12px;
  }
  bdi {
    flex: none;
    max-width: 40%;
    padding-left: 10px;
    border-left: 1px solid var(--edge);
    font-weight: 600;
  }
</style>
