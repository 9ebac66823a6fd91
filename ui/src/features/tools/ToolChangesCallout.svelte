<script lang="ts">
  import type { ServerId } from "../../bindings/ServerId";
  import type { ToolChanges } from "../../bindings/ToolChanges";
  import Callout from "../../components/Callout.svelte";
  import { describeComparison } from "./labels";
  import { reviewToolChanges } from "./review";

  const { server, changes }: { server: ServerId; changes: ToolChanges } = $props();
</script>

<Callout
  variant="warning"
  message="The tools of {server.name} changed."
  help={describeComparison(changes.comparison)}
>
  <button class="button small" onclick={() => reviewToolChanges(server, changes)}>Review changes…</button>
</Callout>
