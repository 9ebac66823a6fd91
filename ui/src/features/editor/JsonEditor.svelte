<script lang="ts">
  import { untrack } from "svelte";
  import type { DraftFinding } from "../../bindings/DraftFinding";
  import type { DraftView } from "../../bindings/DraftView";
  import { navigation } from "../../state/navigation.svelte";
  import { draft } from "../../state/draft.svelte";
  import { severities } from "../../utils/labels";
  import { CodeEditor } from "./codemirror";
  import DraftFindings from "./DraftFindings.svelte";

  const { view, label }: { view: DraftView; label: string } = $props();
  let editor = $state.raw<CodeEditor>();

  function mountEditor(parent: HTMLElement) {
    return untrack(() => {
      const created = new CodeEditor(parent, label, draft.text, (text) => draft.setText(text));
      const focusTarget = navigation.focusTarget;
      const targetFinding = view.findings.find((finding) =>
        focusTarget && "pointer" in focusTarget
          ? finding.pointer === focusTarget.pointer
          : finding.rule === "syntax",
      );
      if (focusTarget && "line" in focusTarget) created.goToLine(focusTarget.line);
      else if (targetFinding) created.goToOffset(targetFinding.from);
      editor = created;
      return () => created.destroy();
    });
  }

  $effect(() => editor?.setText(draft.text));
  $effect(() => {
    // Offsets computed for stale text are invalid. CodeMirror maps the previous diagnostics through edits.
    if (view.text === draft.text) editor?.setFindings(view.findings);
  });

  const sortedFindings = $derived(
    severities.flatMap((severity) => view.findings.filter((finding) => finding.severity === severity)),
  );
  const goToFinding = (finding: DraftFinding) => editor?.goToOffset(finding.from);
</script>

<div class="editor" {@attach mountEditor}></div>
<!-- A small window has no room for both the findings and a conflict. -->
{#if view.findings.length > 0 && !view.conflicts}
  <div class="problems stack" role="group" aria-label="Problems in the text">
    <DraftFindings findings={sortedFindings} onlocate={goToFinding} />
  </div>
{/if}

<style>
  .editor {
    flex: 1;
    min-height: 0;
  }
  .problems {
    flex: none;
    max-height: 34%;
    padding: 10px var(--end, 24px) 10px 24px;
    overflow-y: auto;
    border-top: 1px solid var(--line);
  }
</style>
