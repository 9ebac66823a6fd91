<script lang="ts" module>
  import type { Severity } from "../bindings/Severity";

  export type StatusVariant = Severity | "good";
</script>

<script lang="ts">
  import CircleCheck from "@lucide/svelte/icons/circle-check";
  import CircleX from "@lucide/svelte/icons/circle-x";
  import Info from "@lucide/svelte/icons/info";
  import TriangleAlert from "@lucide/svelte/icons/triangle-alert";

  const { variant, size = 15, label }: { variant: StatusVariant; size?: number; label?: string } = $props();
  const Icon = $derived({ error: CircleX, warning: TriangleAlert, hint: Info, good: CircleCheck }[variant]);
</script>

<Icon {size} color="var(--{variant === 'hint' ? 'muted' : variant})" aria-label={label} />
