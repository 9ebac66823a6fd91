/**
 * Returns the JSON value `next`, in which each part that equals the same part of `previous` is replaced by that
 * part. Svelte compares by identity, so it then skips whatever depends only on those parts. Mutates `next`.
 */
export function reuseEqualParts<Value>(previous: unknown, next: Value): Value {
  if (!isObject(previous) || !isObject(next) || Array.isArray(previous) !== Array.isArray(next)) return next;
  const [keys, parts]: [string[], Record<string, unknown>] = [Object.keys(next), next];
  let isEqual = keys.length === Object.keys(previous).length;
  for (const key of keys) {
    parts[key] = reuseEqualParts(previous[key], parts[key]);
    isEqual &&= parts[key] === previous[key];
  }
  return isEqual ? (previous as Value) : next;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;
