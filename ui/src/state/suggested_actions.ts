import { sendRequest } from "../api/client";
import type { SuggestedAction } from "../bindings/SuggestedAction";
import { openAddDialog } from "../features/import/open_dialog";
import { getUnboundName, openSourceDialog } from "../features/secret-sources/actions";
import { openVersionsDialog } from "../features/versions/open_dialog";
import { performAction } from "./changes.svelte";
import { draft } from "./draft.svelte";
import { navigation, type ViewId } from "./navigation.svelte";
import { workspace } from "./workspace.svelte";

export type ActionButton = {
  label: string;
  run: () => unknown;
  /** If `true`, dialogs and the toast stay open, because the action runs outside the window. */
  isExternal?: boolean;
};

/** Returns the button for `action`, or `null` if the window already displays the action's target view. */
export function getActionButton(
  action: SuggestedAction,
  { isInDialog }: { isInDialog: boolean },
): ActionButton | null {
  // The only dialog that reports these actions is the Add dialog, which has its own controls for them.
  const getAddDialogButton = (label: string) => (isInDialog ? null : { label, run: openAddDialog });
  switch (action.kind) {
    case "openProject":
      return { label: "Open a project…", run: () => sendRequest("chooseProjectDirectory") };
    case "listServers":
    case "showServer":
      return getViewButton("servers", "Go to Servers");
    // The fixes may be unsafe, so open the Problems view, where the user reviews each fix.
    case "applyFixes":
    case "showFindings":
      return getViewButton("problems", "Go to Problems");
    case "repairFile": {
      const fileId = draft.fileIdToRepair ?? workspace.invalidFile?.id;
      if (!fileId || (navigation.view === "files" && navigation.fileId === fileId)) return null;
      return { label: "Repair the file", run: () => navigation.showFile(fileId) };
    }
    case "restoreBeforeChange":
      return {
        label: `Restore to before change ${action.id}…`,
        run: () => performAction({ kind: "restore", changeId: action.id }, { review: true }),
      };
    // These actions identify no specific secret, so open the Secrets view, which has per-secret controls.
    case "listSecrets":
    case "moveSecrets":
    case "replaceSecret":
    case "forgetSecret":
    case "confirmVariable":
      return getViewButton("secrets", "Go to Secrets");
    case "bindSecret": {
      const { secret } = action;
      return { label: "Bind…", run: () => openSourceDialog(getUnboundName(secret) ?? "", { secret }) };
    }
    case "fillInSecret":
      return {
        label: "Fill in…",
        run: async () => (await loadSecretActions()).fillInSecret("the secret", action.secret),
      };
    case "fillInVariable":
      return { label: "Fill in…", run: async () => (await loadSecretActions()).provideVariable(action.name) };
    // The checklist covers one project.
    case "setUp":
      return workspace.overview?.allProjects ? null : getViewButton("setup", "Set up…");
    case "repairSecrets":
      return { label: "Repair…", run: () => performAction({ kind: "repairSecrets" }, { review: true }) };
    // The form has its own button beside the version.
    case "pinVersions":
      return navigation.view === "servers"
        ? null
        : { label: "Pin versions…", run: () => openVersionsDialog() };
    case "importServers":
    case "listClients":
      return getAddDialogButton("Add server…");
    case "searchRegistry":
      return getAddDialogButton("Search the registry…");
    case "setRegistry":
      return getAddDialogButton("Change registry…");
    case "openLog":
      return { label: "Open the log", run: () => sendRequest("openLog"), isExternal: true };
  }
}

const loadSecretActions = () => import("../features/secrets/secret_actions");

const getViewButton = (view: ViewId, label: string) =>
  navigation.view === view ? null : { label, run: () => navigation.showView(view) };
