import type { ImportChoice } from "../../bindings/ImportChoice";
import type { ImportedServerView } from "../../bindings/ImportedServerView";
import type { FileId } from "../../bindings/FileId";

/** The user's current choices for one imported server. */
export type ImportSelection = {
  isSelected: boolean;
  inputValues: string[];
  onConflict: "skip" | "rename" | "replace";
  /** The server name that the user entered, or `null` if the suggested name is unedited. */
  name: string | null;
};

export const createDefaultSelection = ({ inputs }: ImportedServerView): ImportSelection => ({
  isSelected: true,
  inputValues: inputs.map((input) => input.default ?? ""),
  onConflict: "skip",
  name: null,
});

export const findConflict = (server: ImportedServerView, fileId: FileId) =>
  server.conflicts.find((it) => it.fileId === fileId);

/** Returns the import parameters for `server`, or `null` if `selection` skips it. */
export function toImportChoice(
  server: ImportedServerView,
  selection: ImportSelection,
  fileId: FileId,
): Omit<ImportChoice, "importId" | "index"> | null {
  const conflict = findConflict(server, fileId);
  if (conflict ? selection.onConflict === "skip" : !selection.isSelected) return null;
  return {
    name: conflict && selection.onConflict === "rename" ? (selection.name ?? conflict.freeName) : server.name,
    inputValues: selection.inputValues.map((value) => value.trim()),
    replacesExisting: !!conflict && selection.onConflict === "replace",
  };
}

/** Returns the notes that apply when `server` is imported into `fileId`. */
export function listNotes(server: ImportedServerView, fileId: FileId) {
  return [...server.notes, ...server.fileNotes.filter((it) => it.fileId === fileId).map((it) => it.message)];
}
