<!--
  Sets the focus synchronously for every dialog, before the next key event. The `data-first` attribute
  marks the target: in the dialog or, on close, an element added to the page while the dialog was open.
-->
<script lang="ts">
  import { onMount, tick, type Snippet } from "svelte";
  import InlineCodeText from "../InlineCodeText.svelte";
  import { setDialogContext } from "./context";

  type Props = {
    title: string;
    wide?: boolean;
    /** While `true`, Escape is ignored because the running operation cannot be cancelled. */
    busy?: boolean;
    /** Changing this prop resets focus to the initially focused element. */
    step?: unknown;
    oncancel: () => void;
    onsubmit: () => unknown;
    children: Snippet;
    buttons: Snippet;
  };
  const { title, wide, busy, step, oncancel, onsubmit, children, buttons }: Props = $props();
  const id = $props.id();
  setDialogContext();

  const INITIAL_FOCUS_SELECTORS = [
    "[data-first]:enabled",
    "[type=submit]:enabled",
    "input:is(:checked, [type=checkbox])",
  ];
  const findPageFocusTarget = () => document.querySelector<HTMLElement>("main [data-first]");
  let dialog: HTMLDialogElement;

  onMount(() => {
    const [opener, previousTarget] = [document.activeElement, findPageFocusTarget()];
    dialog.showModal();
    return async () => {
      await tick();
      const currentTarget = findPageFocusTarget();
      if (currentTarget && currentTarget !== previousTarget) currentTarget.focus();
      else if (opener instanceof HTMLElement) opener.focus();
    };
  });

  $effect(() => {
    void step;
    INITIAL_FOCUS_SELECTORS.map((selector) => dialog.querySelector<HTMLElement>(selector))
      .find(Boolean)
      ?.focus();
  });
</script>

<dialog
  class={{ wide }}
  aria-labelledby={id}
  oncancel={(event) => busy && event.preventDefault()}
  onclose={oncancel}
  bind:this={dialog}
>
  <form
    onsubmit={(event) => {
      event.preventDefault();
      if (!busy) onsubmit();
    }}
  >
    <h2 {id} class="wrap"><InlineCodeText text={title} /></h2>
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (a scrollable region must be focusable) -->
    <div class="body stack" tabindex={wide ? 0 : undefined}>{@render children()}</div>
    <div class="buttons row">{@render buttons()}</div>
  </form>
</dialog>

<style>
  dialog {
    width: 460px;
  }
  /* Top-aligned, so that the controls do not move when the content grows. */
  .wide {
    --edge-gap: clamp(24px, 25vh - 116px, 120px);
    margin-top: var(--edge-gap);
    width: clamp(720px, 50vw, 960px);
  }
  /* Wide dialogs share their position, so only a strip of the lower one would be visible. */
  .wide:has(~ :global(dialog.wide[open])) {
    opacity: 0;
  }
  form {
    display: flex;
    flex-direction: column;
    max-height: calc(100vh - 2 * var(--edge-gap, 24px));
  }
  h2 {
    flex: none;
    max-height: 30vh;
    padding: 18px 20px 8px;
    overflow: hidden;
    font-size: 15px;
  }
  .body {
    gap: 10px;
    padding: 4px 20px 18px;
    overflow-y: auto;
    outline-offset: -2px;
  }
  .buttons {
    justify-content: end;
    padding: 12px 20px;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
</style>
