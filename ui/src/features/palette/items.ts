// Builds the palette's items from the page's state.
import { sendRequest } from "../../api/client";
import type { ServerId } from "../../bindings/ServerId";
import type { TableRow } from "../../bindings/TableRow";
import { actions } from "../../layout/actions";
import { navigation } from "../../state/navigation.svelte";
import { probes } from "../../state/probes.svelte";
import { projects } from "../../state/projects.svelte";
import { switchProject } from "../../state/reload";
import { workspace } from "../../state/workspace.svelte";
import { formatServerNames, scopeNames } from "../../utils/labels";
import { getServerKey, isSameServer } from "../../utils/server_id";
import { listEntries } from "../projects/table.svelte";
import { buildContextMenu } from "../servers/menu";
import { showServerPart } from "../servers/pane.svelte";
import { selection } from "../servers/selection.svelte";
import { createSearchText } from "./ranking";

export type PaletteItem = {
  /** Identifies the item across rebuilds of the list. */
  key: string;
  kind: "action" | "server" | "project" | "tool";
  /** The heading under which the item is listed while the query is empty. */
  section: string;
  label: string;
  detail?: string;
  keys?: string;
  danger?: boolean;
  run: () => unknown;
  /** Text that is searched but not displayed. */
  keywords?: string;
};

export const createSearchEntry = (item: PaletteItem) => ({
  item,
  text: createSearchText(item.label, `${item.detail ?? ""} ${item.keywords ?? ""}`),
});

export const listActionItems = () =>
  actions
    .filter(({ isListed }) => isListed?.() ?? true)
    .map(({ id, label, keys, keywords, getDetail, run }): PaletteItem => ({
      key: `action ${id}`,
      kind: "action",
      section: "Actions",
      label,
      detail: getDetail?.(),
      keys,
      keywords,
      run,
    }));

/** Returns the actions on the selected servers. */
export function listSelectionItems() {
  const row = workspace.rows.find(({ id }) => isSameServer(id, navigation.selected));
  if (!row || navigation.view !== "servers") return [];
  const rows = selection.isMultiple ? selection.rows : [row];
  const detail = formatServerNames(rows.map(({ id }) => id));
  return buildContextMenu(rows).map(({ label, run, ...rest }): PaletteItem => ({
    ...rest,
    key: `selection ${label}`,
    kind: "action",
    section: selection.isMultiple ? "Selected servers" : "Selected server",
    label,
    detail,
    run,
  }));
}

export type ListedServer = { id: ServerId; location: string; summary: string };

/** Returns the entries of `table` in All projects, or else those of the open files. */
export function listServers(table: TableRow[] | null | undefined): ListedServer[] {
  if (!table)
    return workspace.rows.map(({ id, summary }) => ({
      id,
      summary,
      location: scopeNames[workspace.getScope(id.fileId)],
    }));
  const projectNames = new Map(projects.list?.projects.map(({ fileId, name }) => [fileId, name]));
  return table.flatMap((row) =>
    listEntries(row).map(({ id }) => ({
      id,
      summary: row.summary,
      location: id === row.globalEntry?.id ? scopeNames.global : (projectNames.get(id.fileId) ?? ""),
    })),
  );
}

export const createServerItem = ({ id, location, summary }: ListedServer): PaletteItem => ({
  key: `server ${getServerKey(id)}`,
  kind: "server",
  section: "Servers",
  label: id.name,
  detail: id.on ? location : `${location}, off`,
  run: () => selection.selectOnly(id),
  keywords: summary,
});

async function showTool(server: ServerId, toolName: string) {
  await showServerPart(server, "tools");
  if (isSameServer(server, navigation.selected)) navigation.focusTarget = { toolName };
}

export const listToolItems = ({ id }: ListedServer) =>
  (probes.getResult(id)?.toolNames ?? []).map((name): PaletteItem => ({
    key: `tool ${getServerKey(id)} ${name}`,
    kind: "tool",
    section: "Tools",
    label: name,
    detail: id.name,
    run: () => showTool(id, name),
  }));

export const listProjectItems = () =>
  [...(projects.list?.projects ?? []), ...(projects.list?.codeWorkspaces ?? [])].map(
    ({ id, name, path }): PaletteItem => ({
      key: `project ${id}`,
      kind: "project",
      section: "Projects",
      label: name,
      detail: path,
      run: () => switchProject(() => sendRequest("openProject", { projectId: id })),
    }),
  );
