<script lang="ts">
  import { sendRequest } from "../api/client";
  import type { Overview } from "../bindings/Overview";
  import type { ProjectRow } from "../bindings/ProjectRow";
  import Menu, { type MenuItem } from "../components/Menu.svelte";
  import Spinner from "../features/probe/Spinner.svelte";
  import { formatProjectStatus, needsAttention } from "../features/projects/labels";
  import { loadServerTable } from "../features/projects/load_table";
  import { openSearchDirectoriesDialog } from "../features/projects/open_dialog";
  import { navigation } from "../state/navigation.svelte";
  import { isPending, projects } from "../state/projects.svelte";
  import { switchProject } from "../state/reload";
  import { formatCount, formatShortcut } from "../utils/labels";
  import { createMatcher } from "../utils/lists";

  const { overview }: { overview: Overview } = $props();
  const { project, allProjects } = $derived(overview);
  const { name, path } = $derived(allProjects ?? project ?? { name: "No project", path: null });
  const { rows } = $derived(projects);
  let filter = $state("");

  const groupNames: Record<ProjectRow["origin"], string> = {
    recent: "Recent",
    cursor: "Opened in Cursor",
    searchDirectory: "In search directories",
    other: "Other",
  };

  const createOpenHandler = (projectId: number | null) => () =>
    switchProject(() => sendRequest("openProject", { projectId }));

  const items = $derived.by(() => {
    const allItems: MenuItem[] = [
      {
        label: "All projects",
        detail: projects.list ? formatCount(rows.length, "project") : undefined,
        current: allProjects?.path === null,
        run: () => switchProject(() => sendRequest("openAllProjects")),
      },
      {
        label: "No project",
        detail: "Only the global file",
        current: !project && !allProjects,
        run: createOpenHandler(null),
      },
      {
        group: "",
        label: "Open folder…",
        keys: formatShortcut("O"),
        run: () => sendRequest("chooseProjectDirectory"),
      },
      { group: "", label: "Open workspace…", run: () => sendRequest("chooseCodeWorkspace") },
      { group: "", label: "Search directories…", run: openSearchDirectoriesDialog },
      ...(allProjects
        ? []
        : [{ group: "", label: "Set-up checklist", run: () => navigation.showView("setup") }]),
      ...(projects.list?.codeWorkspaces ?? []).map((it) => ({
        id: it.id,
        group: "Workspaces",
        label: it.name,
        detail: it.path,
        current: it.path === allProjects?.path,
        run: createOpenHandler(it.id),
      })),
      ...rows.map((row) => ({
        id: row.id,
        group: groupNames[row.origin],
        label: row.name,
        detail: row.path,
        note: { text: formatProjectStatus(row), isWarning: needsAttention(row) },
        current: !allProjects && row.id === project?.id,
        run: createOpenHandler(row.id),
      })),
    ];
    const matchesFilter = createMatcher(filter);
    const matches = allItems.filter(({ label, detail }) => matchesFilter(label, detail));
    // While filtering, projects precede commands, so that Enter opens the first matching project.
    return filter ? matches.toSorted((left, right) => Number(!left.group) - Number(!right.group)) : matches;
  });

  function handleOpen() {
    filter = "";
    void projects.rescan();
    // Preload the view of the first item.
    void loadServerTable();
  }
</script>

<Menu label="Project: {path ? `${name} ${path}` : name}" {items} onopen={handleOpen} shrinks>
  <span class="clip" title={path}>
    <bdi>{name}</bdi>
    <span class="path muted">{path}</span>
  </span>
  {#snippet header()}
    <div class="input row">
      <input
        class="grow"
        aria-label="Find a project"
        placeholder="Find a project"
        autocomplete="off"
        spellcheck="false"
        bind:value={filter}
      />
      <span class="row detail" role="status">
        {#if projects.isScanning}
          <Spinner size={12} />{rows.filter((row) => !isPending(row)).length} of {rows.length} checked
        {:else if items.length === 0}
          No match
        {/if}
      </span>
    </div>
  {/snippet}
</Menu>

<style>
  .path {
    margin-left: 2px;
    font-weight: 400;
  }
  .input {
    flex: none;
    margin: 2px 2px 6px;
  }
  input {
    padding: 0;
    border: 0;
    outline: 0;
    background: none;
  }
  @media (max-width: 960px) {
    .path {
      display: none;
    }
  }
</style>
