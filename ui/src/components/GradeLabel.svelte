<!-- The source of a fact about Cursor. -->
<script lang="ts">
  import type { FactGrade } from "../bindings/FactGrade";

  const { grade }: { grade: FactGrade } = $props();
  const descriptions: Record<FactGrade, string> = {
    documented: "From Cursor's documentation",
    observed: "Seen in tests of Cursor's SDK. Not documented",
    reported: "From user reports or source code. Not documented, and not tested",
  };
</script>

<small title={descriptions[grade]}>{grade}</small>

<style>
  small {
    padding: 0 4px;
    border: 1px solid color-mix(in srgb, currentColor 30%, transparent);
    border-radius: 4px;
    font-size: 10px;
    font-weight: 500;
    white-space: nowrap;
  }
</style>
