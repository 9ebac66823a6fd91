export type TextRange = { from: number; to: number };
export type TextSplice = TextRange & { insert: string };

/**
 * The maximum rendered text length. Layout of megabytes of wrapped text blocks the main thread for seconds.
 */
export const MAX_RENDERED_LENGTH = 20_000;

/** Matches a secret's mask. A mask must not be split: its zero-width characters encode the secret's ID. */
export const MASK_PATTERN = /••••[\u2061-\u2064]+••••/g;

export const findMasks = (text: string): TextRange[] =>
  [...text.matchAll(MASK_PATTERN)].map((match) => ({ from: match.index, to: match.index + match[0].length }));

/** Returns the single splice from `before` to `after`, with a common suffix of at most `maxSuffixLength`. */
export function computeSplice(before: string, after: string, maxSuffixLength = Infinity): TextSplice {
  const minLength = Math.min(before.length, after.length);
  let suffixLength = 0;
  while (
    suffixLength < Math.min(minLength, maxSuffixLength) &&
    before.charCodeAt(before.length - 1 - suffixLength) === after.charCodeAt(after.length - 1 - suffixLength)
  )
    suffixLength++;
  let from = 0;
  while (from < minLength - suffixLength && before.charCodeAt(from) === after.charCodeAt(from)) from++;
  return { from, to: before.length - suffixLength, insert: after.slice(from, after.length - suffixLength) };
}

export const applySplice = (text: string, { from, to, insert }: TextSplice) =>
  text.slice(0, from) + insert + text.slice(to);

/** Expands `edit` to cover whole masks. An insertion inside a mask moves to the mask's end. */
export function expandToMasks(text: string, edit: TextSplice): TextSplice {
  const findEnclosingMask = (offset: number) =>
    findMasks(text).find((mask) => mask.from < offset && offset < mask.to);
  const to = findEnclosingMask(edit.to)?.to ?? edit.to;
  const from = edit.from === edit.to ? to : (findEnclosingMask(edit.from)?.from ?? edit.from);
  return { from, to, insert: edit.insert };
}
