<script lang="ts">
  import { tick, type Snippet } from "svelte";
  import type { ErrorView } from "../../bindings/ErrorView";
  import ErrorCallout from "../ErrorCallout.svelte";

  const { failure, children }: { failure: ErrorView; children?: Snippet } = $props();

  // Wait for the DOM update: a dialog that opens with an error has no layout yet.
  const scrollToAlert = (alert: HTMLElement) =>
    void tick().then(() => alert.scrollIntoView({ block: "nearest" }));
</script>

<div role="alert" {@attach scrollToAlert}>
  <ErrorCallout error={failure} {children} />
</div>
