<!-- Selects the operation and the projects. It stays open below the preview, which can be cancelled. -->
<script lang="ts">
  import { untrack } from "svelte";
  import { SvelteSet } from "svelte/reactivity";
  import { toErrorView } from "../../api/errors";
  import type { CopyState } from "../../bindings/CopyState";
  import type { ErrorView } from "../../bindings/ErrorView";
  import type { FileId } from "../../bindings/FileId";
  import type { ServerId } from "../../bindings/ServerId";
  import type { TransferTarget } from "../../bindings/TransferTarget";
  import Callout from "../../components/Callout.svelte";
  import Dialog from "../../components/dialogs/Dialog.svelte";
  import DialogError from "../../components/dialogs/DialogError.svelte";
  import SegmentedControl from "../../components/SegmentedControl.svelte";
  import { performAction } from "../../state/changes.svelte";
  import type { DialogProps } from "../../state/dialogs.svelte";
  import { workspace } from "../../state/workspace.svelte";
  import { formatServerNames } from "../../utils/labels";
  import type { TransferMode } from "./mode";
  import ProjectPicker from "./ProjectPicker.svelte";

  type Props = {
    servers: ServerId[];
    targets: TransferTarget[];
    initialMode: TransferMode;
    excludedFileId?: FileId;
  };
  const { closeDialog, ...props }: Props & DialogProps<never> = $props();
  const { servers, targets, initialMode, excludedFileId } = untrack(() => ({ ...props }));
  const isGlobal = servers.some(({ fileId }) => workspace.getScope(fileId) === "global");
  const names = formatServerNames(servers);

  let mode = $state(initialMode);
  let failure = $state.raw<ErrorView | null>(null);
  let busy = $state(false);
  const isSelectable = ({ state }: TransferTarget) => state === "absent";
  const preselected = targets.filter(
    (it) => excludedFileId && it.fileId !== excludedFileId && isSelectable(it),
  );
  const selectedIds = new SvelteSet(preselected.map(({ fileId }) => fileId));

  const modes: { value: TransferMode; label: string }[] = [
    { value: "copy", label: "Copy" },
    { value: "move", label: "Move" },
    ...(isGlobal ? [] : [{ value: "promote" as const, label: "Promote to global" }]),
  ];
  const titles = {
    copy: `Copy ${names} to projects`,
    move: `Move ${names} to projects`,
    promote: `Promote ${names} to global`,
  };
  const descriptions = {
    copy: isGlobal
      ? "Each chosen project gets its own entry, which overrides the global one."
      : "Each chosen project gets its own entry.",
    move: isGlobal
      ? "The global entry is removed and each chosen project gets its own. That keeps the server out of the other projects."
      : "Each chosen project gets its own entry, and this one is removed.",
    promote: "One global entry replaces this entry and its identical copies. Different entries stay.",
  };
  const transferLabels: Record<CopyState, string> = {
    source: "This entry",
    absent: "",
    identical: "Has an identical entry",
    different: "Has a different entry",
    uncompared: "Has an entry; secret not compared",
    unknown: "File cannot be read",
  };
  const promotionLabels: Record<CopyState, string> = {
    source: "Becomes global",
    absent: "Gets the global entry",
    identical: "Copy is removed",
    different: "Keeps its different entry",
    uncompared: "Keeps its entry; secret not compared",
    unknown: "File cannot be read",
  };

  async function previewTransfer() {
    [busy, failure] = [true, null];
    const isCommitted = await performAction(
      mode === "promote"
        ? { kind: "promote", servers }
        : { kind: "transfer", servers, targets: [...selectedIds], removesSource: mode === "move" },
      { review: true, onerror: (error) => (failure = toErrorView(error)) },
    );
    busy = false;
    if (isCommitted) closeDialog(null);
  }
</script>

<Dialog title={titles[mode]} wide {busy} oncancel={() => closeDialog(null)} onsubmit={previewTransfer}>
  <SegmentedControl
    label="Operation"
    options={modes}
    current={mode}
    onselect={(value) => ([mode, failure] = [value, null])}
  />
  <p class="muted">{servers.length > 1 ? "For each server: " : ""}{descriptions[mode]}</p>
  {#if isGlobal && mode === "move"}
    <Callout
      variant="hint"
      message="To turn it off in one project just for yourself, use Cursor's own switch there. It changes no mcp.json."
    />
  {/if}
  {#if failure}<DialogError {failure} />{/if}
  <ProjectPicker
    {targets}
    {isSelectable}
    isCovered={busy}
    selectedIds={mode === "promote" ? undefined : selectedIds}
    stateLabels={mode === "promote" ? promotionLabels : transferLabels}
  />
  {#snippet buttons()}
    {#if mode !== "promote"}<span class="muted grow" role="status">{selectedIds.size} selected</span>{/if}
    <button type="button" class="button" onclick={() => closeDialog(null)}>Cancel</button>
    <button type="submit" class="button primary" disabled={mode !== "promote" && selectedIds.size === 0}>
      Preview…
    </button>
  {/snippet}
</Dialog>
