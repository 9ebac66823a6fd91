// The labels and the sort orders of the table of tools.
import type { ToolRow } from "../../bindings/ToolRow";

export type ToolNote = { text: string; isWarning: boolean };
export type SortColumn = "server" | "name" | "notes" | "tokens";

/** A row with its notes. `index` is its position in the backend's order, which is by server. */
export type AnnotatedRow = { tool: ToolRow; index: number; notes: ToolNote[]; nameKey: string };

export function annotateRow(tool: ToolRow, index: number): AnnotatedRow {
  const notes: ToolNote[] = [];
  const addNote = (text: string, isWarning: boolean) => notes.push({ text, isWarning });
  if (tool.readOnly) addNote("Read-only", false);
  if (tool.destructive) addNote("Destructive", true);
  if (tool.runsWithoutAsking) addNote("Runs without asking", tool.destructive);
  if (tool.tooLong) addNote("Name too long", true);
  if (tool.clashCount > 0) {
    const omittedCount = tool.clashCount - tool.clashesWith.length;
    addNote(
      `Same name in ${tool.clashesWith.join(", ")}${omittedCount > 0 ? ` and ${omittedCount} more` : ""}`,
      true,
    );
  }
  return { tool, index, notes, nameKey: createNameKey(tool.name) };
}

const NUMBER_WIDTH = 10;

/** Orders names without case and with numbers by value. `Intl.Collator` is too slow for thousands of rows. */
const createNameKey = (name: string) =>
  name.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(NUMBER_WIDTH, "0"));

const countWarnings = ({ notes }: AnnotatedRow) => notes.filter((note) => note.isWarning).length;

/** The ascending order of each column. */
export const comparators: Record<SortColumn, (a: AnnotatedRow, b: AnnotatedRow) => number> = {
  server: (a, b) => a.index - b.index,
  name: (a, b) => (a.nameKey < b.nameKey ? -1 : Number(a.nameKey > b.nameKey)),
  notes: (a, b) => countWarnings(a) - countWarnings(b) || a.notes.length - b.notes.length,
  tokens: (a, b) => a.tool.estimatedTokens - b.tool.estimatedTokens,
};
