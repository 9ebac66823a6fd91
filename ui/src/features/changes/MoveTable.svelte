<!-- The secrets of a move, each with its selectable destination and who can read it there. -->
<script lang="ts">
  import type { Destination } from "../../bindings/Destination";
  import type { MoveChoice } from "../../bindings/MoveChoice";
  import type { MoveRow } from "../../bindings/MoveRow";
  import Callout from "../../components/Callout.svelte";
  import InlineCodeText from "../../components/InlineCodeText.svelte";
  import PaginatedList from "../../components/PaginatedList.svelte";

  type Props = {
    rows: MoveRow[];
    choices: MoveChoice[];
    disabled: boolean;
    currentDestination?: Destination;
    onchange: (changed: MoveChoice[], options: { isTyped: boolean }) => void;
  };
  const { rows, choices, disabled, currentDestination, onchange }: Props = $props();
  const id = $props.id();
  const labels: Record<Destination, string> = {
    keychain: "Keychain",
    env: "Environment variable",
    "env-file": "Env file",
  };
  const choicesByRow = $derived(new Map(choices.map((choice) => [choice.row, choice])));
  const isContinuation = (position: number) =>
    rows[position - 1]?.secretNumber === rows[position]?.secretNumber;

  /** The default name arrives with the next preview, and would be inserted under the user's cursor. */
  const isNamePending = ({ index, variable, error }: MoveRow) =>
    (choicesByRow.get(index)?.variable ?? variable ?? error) === null;

  const getUnavailableReason = ({ destinations }: MoveRow, to: Destination) =>
    to === currentDestination
      ? "Current location."
      : destinations.find((choice) => choice.to === to)?.unavailableReason;

  /** Returns one sentence per distinct reason, prefixed with its destinations. */
  function listUnavailableReasons(row: MoveRow) {
    const unavailable = row.destinations.filter(({ to }) => getUnavailableReason(row, to));
    const reasons = new Set(unavailable.map(({ to }) => getUnavailableReason(row, to)));
    return [...reasons].map((reason) => {
      const matching = unavailable.filter(({ to }) => getUnavailableReason(row, to) === reason);
      return `${matching.map(({ to }) => labels[to]).join(", ")}: ${reason}`;
    });
  }

  function selectDestination(selectedRows: MoveRow[], to: Destination) {
    const available = selectedRows.filter((row) => !getUnavailableReason(row, to));
    const getVariable = (index: number) => choicesByRow.get(index)?.variable ?? null;
    onchange(
      available.map(({ index }) => ({ row: index, to, variable: getVariable(index) })),
      { isTyped: false },
    );
  }

  const setVariable = ({ index }: MoveRow, variable: string, isTyped: boolean) =>
    onchange([{ row: index, to: "env", variable }], { isTyped });
</script>

<div class="card">
  <PaginatedList items={rows} size={50}>
    {#snippet children(visibleRows)}
      <table>
        <thead>
          <tr>
            <th scope="col">Secret</th>
            <th scope="col" class="destination">Destination</th>
            <th scope="col" class="readers">Who can read it</th>
          </tr>
        </thead>
        <tbody>
          {#each visibleRows as row, position (row.index)}
            {const choice = $derived(choicesByRow.get(row.index))}
            {const selected = $derived(choice?.to ?? row.to)}
            {const variable = $derived(choice?.variable ?? row.variable ?? "")}
            {const subject = $derived(`${row.name} in ${row.files}`)}
            <tr class={{ continuation: isContinuation(position) }}>
              <th scope="row" class="wrap">
                {#if isContinuation(position)}
                  <span class="detail">Same value</span>
                {:else}
                  <strong>{row.name}</strong>
                {/if}
                <span class="detail">{row.servers && `${row.servers} · `}{row.files}</span>
              </th>
              <td>
                <div class="stack">
                  <div class="options" role="radiogroup" aria-label="Destination of {subject}">
                    {#each row.destinations as { to } (to)}
                      {const isUnavailable = $derived(!!getUnavailableReason(row, to))}
                      <label class={{ muted: isUnavailable }}>
                        <input
                          type="radio"
                          name="{id}-{row.index}"
                          checked={to === selected}
                          disabled={disabled || isUnavailable}
                          onchange={() => selectDestination([row], to)}
                        />
                        {labels[to]}
                      </label>
                    {/each}
                  </div>
                  {#if selected === "env"}
                    <input
                      class="input mono"
                      aria-label="Variable name for {subject}"
                      aria-invalid={!!row.error}
                      aria-describedby={row.error ? `${id}-${row.index}-error` : undefined}
                      autocomplete="off"
                      spellcheck="false"
                      value={variable}
                      disabled={disabled || isNamePending(row)}
                      oninput={({ currentTarget }) => setVariable(row, currentTarget.value, true)}
                    />
                    {#each row.reusableVariables
                      .filter((name) => name !== variable)
                      .slice(0, 3) as name (name)}
                      <p class="detail wrap">
                        Has this value already:
                        <button
                          type="button"
                          class="link"
                          {disabled}
                          onclick={() => setVariable(row, name, false)}
                        >
                          Use {name}
                        </button>
                      </p>
                    {/each}
                  {/if}
                  {#if row.error}
                    <div id="{id}-{row.index}-error" role="alert">
                      <Callout variant="error" message={row.error} />
                    </div>
                  {/if}
                  {#each row.to || !row.error ? listUnavailableReasons(row) : [] as reason (reason)}
                    <p class="detail wrap"><InlineCodeText text={reason} /></p>
                  {/each}
                </div>
              </td>
              <td class="readers">{row.readers}</td>
            </tr>
          {/each}
        </tbody>
      </table>
    {/snippet}
  </PaginatedList>
</div>
{#if rows.length > 2}
  <p class="row detail">
    Where available, move all to:
    {#each rows[0]?.destinations ?? [] as { to } (to)}
      <button type="button" class="link" {disabled} onclick={() => selectDestination(rows, to)}>
        {labels[to]}
      </button>
    {/each}
  </p>
{/if}

<style>
  .card {
    flex: none;
  }
  table {
    width: 100%;
    border-collapse: collapse;
    table-layout: fixed;
  }
  th,
  td {
    padding: 8px 10px;
    font-weight: normal;
    text-align: left;
    vertical-align: top;
  }
  thead th {
    padding-block: 6px;
    background: var(--panel);
    color: var(--muted);
    font-size: 12px;
  }
  tbody tr {
    border-top: 1px solid var(--line);
  }
  tbody .continuation {
    border-top-style: dashed;
  }
  .destination {
    width: 356px;
  }
  .readers {
    width: 22%;
    font-size: 12px;
  }
  th > * {
    display: block;
  }
  strong {
    font-weight: 600;
  }
  .stack {
    gap: 5px;
  }
  .options {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 12px;
  }
  label {
    display: flex;
    align-items: center;
    gap: 5px;
  }
  .link {
    font-size: inherit;
  }
</style>
