<script lang="ts">
  import type { Snippet } from "svelte";
  import type { ErrorView } from "../bindings/ErrorView";
  import Callout from "./Callout.svelte";
  import type { StatusVariant } from "./StatusIcon.svelte";

  const {
    error,
    variant = "error",
    children,
  }: { error: ErrorView; variant?: StatusVariant; children?: Snippet } = $props();
</script>

<Callout {variant} message={error.message} help={error.help} action={error.action} {children} />
