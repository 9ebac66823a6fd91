import type { ServerId } from "../../bindings/ServerId";
import type { ServerRow } from "../../bindings/ServerRow";
import type { MenuItem } from "../../components/Menu.svelte";
import { performAction, resolveSavedServers } from "../../state/changes.svelte";
import { navigation } from "../../state/navigation.svelte";
import { probes } from "../../state/probes.svelte";
import { workspace } from "../../state/workspace.svelte";
import { formatShortcut, isMac } from "../../utils/labels";
import { isSameServer } from "../../utils/server_id";
import { openShareDialog } from "../import/open_dialog";
import { buildTransferMenu } from "../transfer/open_dialog";
import { showServerPart } from "./pane.svelte";

/** Returns the menu items for the actions on whole entries. Each action is one change to all `rows`. */
export function buildServerMenu(rows: ServerRow[]): MenuItem[] {
  const servers = rows.map(({ id }) => id);
  const only = servers.length === 1 ? servers[0] : undefined;
  /** Includes the count if an action applies to only some of `rows`. */
  const formatVerb = (verb: string, subset: unknown[]) =>
    subset.length < rows.length ? `${verb} ${subset.length}` : verb;

  const switchItems = [true, false].flatMap((enabled) => {
    const subset = servers.filter(({ on }) => on !== enabled);
    const run = () => performAction({ kind: "setEnabled", servers: subset, enabled, bothScopes: false });
    const label = `${formatVerb("Switch", subset)} ${enabled ? "on" : "off"}`;
    return subset.length > 0 ? [{ label, keywords: enabled ? "turn enable" : "turn disable", run }] : [];
  });
  const scopeItems = (workspace.overview?.files ?? []).flatMap(({ id: to, scope }) => {
    const subset = rows
      .filter(({ id, hasCounterpart }) => id.fileId !== to && !hasCounterpart)
      .map(({ id }) => id);
    if (subset.length === 0) return [];
    const target = scope === "project" ? "this project" : "global";
    return [
      {
        label:
          scope === "project"
            ? `${formatVerb("Override", subset)} in ${target}`
            : `${formatVerb("Copy", subset)} to ${target}`,
        run: () => performAction({ kind: "copy", servers: subset, to }),
      },
      {
        label: `${formatVerb("Move", subset)} to ${target}`,
        run: () => performAction({ kind: "move", servers: subset, to }),
      },
    ];
  });
  return [
    ...(only
      ? [
          { label: "Rename", keys: "F2", run: () => showServerPart(only, "rename") },
          { label: "Duplicate", keys: formatShortcut("D"), run: () => duplicateServer(only) },
        ]
      : []),
    { label: "Share…", run: () => openShareDialog(servers) },
    ...switchItems,
    ...scopeItems,
    ...buildTransferMenu(servers),
    {
      label: only ? "Remove" : "Remove…",
      keys: isMac ? "⌘⌫" : "Delete",
      keywords: "delete",
      run: () => removeServers(servers),
      group: "",
      danger: true,
    },
  ];
}

/** Like `buildServerMenu`, for a place that has no Test button. */
export function buildContextMenu(rows: ServerRow[]): MenuItem[] {
  return [{ label: "Test", run: () => testServers(rows.map(({ id }) => id)) }, ...buildServerMenu(rows)];
}

export const removeServers = (servers: ServerId[]) =>
  performAction({ kind: "remove", servers }, { review: servers.length > 1 });

/** Duplicates `id`, and opens the copy with its name ready to be replaced. */
export async function duplicateServer(id: ServerId) {
  const [server] = (await resolveSavedServers([id])) ?? [];
  if (!server) return;
  // `performAction` opens the result of an action on the open server.
  await navigation.showServer(server);
  if (!isSameServer(server, navigation.selected) || !(await performAction({ kind: "duplicate", server })))
    return;
  if (navigation.selected) await showServerPart(navigation.selected, "rename");
}

async function testServers(ids: ServerId[]) {
  const servers = await resolveSavedServers(ids);
  const only = servers?.length === 1 ? servers[0] : undefined;
  if (servers) await probes.start({ servers }, () => only && showServerPart(only, "tools"));
}
