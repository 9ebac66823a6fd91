<script lang="ts">
  import { actions } from "../../layout/actions";
  import { formatKeys } from "../../utils/labels";

  type Shortcut = [label: string, ...keys: string[]];

  // The keys below the first section belong to a control, so they have no entry in `actions`.
  const sections: Record<string, Shortcut[]> = {
    General: [
      ...actions.flatMap(({ label, keys }): Shortcut[] => (keys ? [[label.replace("…", ""), keys]] : [])),
      ["Close a dialog, a menu or a message", "Esc"],
    ],
    "Server list": [
      ["Select a server", "Up", "Down", "Home", "End"],
      ["Select several servers", "Shift Up", "Shift Down"],
      ["Select all servers", "Ctrl A"],
      ["Open the context menu", "Shift F10"],
      ["Rename", "F2"],
      ["Duplicate", "Ctrl D"],
      ["Remove", "Delete"],
      ["Add the server on the clipboard", "Ctrl V"],
    ],
    Form: [
      ["Add a row", "Enter"],
      ["Add a line break", "Shift Enter"],
      ["Move an argument", "Alt Up", "Alt Down"],
    ],
    JSON: [
      ["Show completions", "Control Space"],
      ["Find", "Ctrl F"],
      ["Go to the next problem", "F8"],
    ],
  };
</script>

<h2>Keyboard shortcuts</h2>
{#each Object.entries(sections) as [title, shortcuts] (title)}
  <h3>{title}</h3>
  <dl>
    {#each shortcuts as [label, ...alternatives] (label)}
      <div class="row">
        <dt class="grow">{label}</dt>
        <dd class="row">
          {#each alternatives as keys (keys)}<kbd>{formatKeys(keys)}</kbd>{/each}
        </dd>
      </div>
    {/each}
  </dl>
{/each}

<style>
  h2 {
    font-size: 18px;
  }
  h3 {
    margin: 18px 0 4px;
    font-size: 13px;
    font-weight: 600;
  }
  dl {
    columns: 2 300px;
    gap: 32px;
  }
  dl > div {
    height: 30px;
    border-bottom: 1px solid var(--line);
    break-inside: avoid;
  }
  dd {
    gap: 4px;
  }
</style>
