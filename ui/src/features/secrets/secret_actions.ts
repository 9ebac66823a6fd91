// The commands of the Secrets view, for a whole secret and for one stored copy.
import { sendRequest } from "../../api/client";
import { toErrorView } from "../../api/errors";
import type { ChangeAction } from "../../bindings/ChangeAction";
import type { FieldTemplate } from "../../bindings/FieldTemplate";
import type { Secret } from "../../bindings/Secret";
import type { SecretRow } from "../../bindings/SecretRow";
import type { SecretSource } from "../../bindings/SecretSource";
import type { SecretUse } from "../../bindings/SecretUse";
import type { MenuItem } from "../../components/Menu.svelte";
import { performAction } from "../../state/changes.svelte";
import { dialogs } from "../../state/dialogs.svelte";
import { refreshWorkspace } from "../../state/reload";
import { toasts } from "../../state/toasts.svelte";
import { editVariable } from "../changes/variable_dialog";
import { buildSourceMenuItems } from "../secret-sources/actions";
import type { RotationInput } from "./RotateDialog.svelte";

const reviewAction = (action: ChangeAction) => performAction(action, { review: true });

export const isPlaintext = ({ location }: SecretRow) => location === "plaintext";
export const isEnvFileUse = ({ field }: SecretUse) => field === "envFile";

/** Returns the plaintext uses in Cursor's config files. */
export const listPlaintextUses = ({ copies }: Secret) =>
  copies.filter(isPlaintext).flatMap(({ uses }) => uses.filter((use) => !isEnvFileUse(use)));

/** Returns the plaintext uses that Move takes: those in config files, or else those in tracked env files. */
export function listMovableUses(secret: Secret) {
  const uses = listPlaintextUses(secret);
  if (uses.length > 0) return uses;
  return secret.copies.filter((copy) => isPlaintext(copy) && copy.tracked).flatMap(({ uses }) => uses);
}

export const moveUses = (uses: SecretUse[]) =>
  reviewAction({
    kind: "moveSecrets",
    pointers: uses.map(({ fileId, pointer }) => ({ fileId, pointer })),
    to: null,
  });

/** Returns a copy from which the value of `secret` can be read. */
export function findValueSource(secret: Secret): SecretSource | undefined {
  const [use] = listPlaintextUses(secret);
  const stored = secret.copies.find(
    (copy) => copy.state !== "noValue" && copy.location !== "command" && copy.stored,
  )?.stored;
  if (stored) return { kind: "stored", secret: stored };
  return use && { kind: "plaintext", fileId: use.fileId, pointer: use.pointer, line: use.line };
}

export async function rotateSecret(secret: Secret) {
  try {
    const fields = await sendRequest("describeSecretFields", { subject: { rotated: secret.fingerprint } });
    const dialogProps = { secret, fields };
    const input = await dialogs.openDialog<RotationInput, typeof dialogProps>(
      import("./RotateDialog.svelte"),
      dialogProps,
    );
    if (input) await performAction({ kind: "rotateSecret", secret: secret.fingerprint, ...input });
  } catch (error) {
    toasts.showError(error);
  }
}

export async function fillInSecret(name: string, stored: string) {
  const fields = await sendRequest("describeSecretFields", { subject: { stored } });
  const value = await promptForValue(name, "The value is stored on this machine only.", fields);
  if (value) await performAction({ kind: "replaceSecret", secret: stored, value });
}

export async function provideVariable(name: string) {
  const fields = await sendRequest("describeSecretFields", { subject: { variable: name } });
  const text = "It is kept in the keychain, and Cursor gets it as an environment variable.";
  const value = await promptForValue(name, text, fields);
  return !!value && reviewAction({ kind: "provideVariable", name, value });
}

function promptForValue(name: string, text: string, fields: FieldTemplate[]) {
  const dialogProps = { title: `Fill in ${name}`, text, fields };
  return dialogs.openDialog<string, typeof dialogProps>(import("./SecretDialog.svelte"), dialogProps);
}

export async function dismissFlag({ fingerprint, name }: Secret) {
  try {
    await sendRequest("dismissSecretFlag", { secret: fingerprint });
    toasts.show({ title: `${name} is no longer flagged` });
    await refreshWorkspace();
  } catch (error) {
    toasts.showError(error);
  }
}

async function renameSecret(secret: Secret) {
  const dialogProps = { secret };
  if (await dialogs.openDialog<true, typeof dialogProps>(import("./RenameDialog.svelte"), dialogProps))
    await refreshWorkspace();
}

async function markNotSecret(secret: Secret) {
  try {
    // One mark covers every field with the same whole value, after which those fields have no secret to find.
    const marks = listPlaintextUses(secret).map(({ fileId, pointer, line }) => ({ fileId, pointer, line }));
    for (const [index, mark] of marks.entries())
      await sendRequest("markNotSecret", { source: { kind: "plaintext", ...mark } }).catch((error) => {
        if (index === 0 || toErrorView(error).code !== "not-found") throw error;
      });
    toasts.show({ title: `${secret.name} is no longer treated as a secret` });
    await refreshWorkspace();
  } catch (error) {
    toasts.showError(error);
  }
}

export function buildSecretMenu(secret: Secret): MenuItem[] {
  const items: MenuItem[] = [];
  if (secret.tag && secret.category !== "previous")
    items.push({ label: "Rename…", run: () => renameSecret(secret) });
  if (listPlaintextUses(secret).length > 0)
    items.push({ label: "Not a secret", run: () => markNotSecret(secret) });
  const [copy, ...otherCopies] = secret.copies;
  if (copy && isPlaintext(copy) && otherCopies.length === 0) items.push(...listSourceItems(copy));
  return items;
}

export function buildCopyMenu(copy: SecretRow): MenuItem[] {
  const { stored, name, location, uses, state } = copy;
  if (!stored || state === "noValue" || state === "usedElsewhere" || state === "unconfirmed") return [];
  if (uses.length === 0)
    return [
      { label: "Forget…", danger: true, run: () => reviewAction({ kind: "forgetSecret", secret: stored }) },
    ];
  const items = listSourceItems(copy);
  if (location !== "keychain" && location !== "env" && location !== "env-file") return items;
  const moveCopy = () =>
    performAction(
      { kind: "moveStoredSecret", secret: stored, to: location === "keychain" ? "env" : "keychain" },
      { review: true, currentDestination: location },
    );
  if (location === "env") items.push({ label: "Rename the variable…", run: () => editVariable(name) });
  return [
    { label: "Move elsewhere…", run: moveCopy },
    { label: "Put back in the file…", run: () => reviewAction({ kind: "restoreSecret", secret: stored }) },
    ...items,
  ];
}

const listSourceItems = (copy: SecretRow) =>
  buildSourceMenuItems(copy, (id) => copy.uses.find(({ fileId }) => fileId === id)?.project ?? undefined);
