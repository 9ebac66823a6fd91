/** Returns the list index that an arrow, Home or End key selects from `index`, or `null` for other keys. */
export function getNavigationIndex(
  event: KeyboardEvent,
  index: number,
  length: number,
  axis: "row" | "column",
) {
  const [back, forward] = axis === "row" ? ["ArrowLeft", "ArrowRight"] : ["ArrowUp", "ArrowDown"];
  const next = { [back]: index - 1, [forward]: index + 1, Home: 0, End: length - 1 }[event.key];
  if (next === undefined) return null;
  event.preventDefault();
  return Math.max(0, Math.min(next, length - 1));
}
