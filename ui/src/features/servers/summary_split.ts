/** A shorter common prefix leaves the difference visible without help. */
const MIN_PREFIX_LENGTH = 8;
/** The maximum distance from the first different character back to the start of its word. */
const MAX_WORD_PREFIX_LENGTH = 8;

/**
 * Maps each of `summaries` to the index of the word in which it first differs from the most similar one, or to
 * 0. That one is adjacent in sorted order.
 */
export function findDistinctiveOffsets(summaries: string[]) {
  const sorted = [...new Set(summaries)].sort();
  const prefixLengths = sorted.map((text, index) => getCommonPrefixLength(text, sorted[index - 1] ?? ""));
  return new Map(
    sorted.map((text, index) => {
      const length = Math.max(prefixLengths[index] ?? 0, prefixLengths[index + 1] ?? 0);
      return [text, length < MIN_PREFIX_LENGTH ? 0 : findWordStart(text, length)];
    }),
  );
}

function getCommonPrefixLength(left: string, right: string) {
  let length = 0;
  while (length < left.length && left[length] === right[length]) length++;
  return length;
}

function findWordStart(text: string, index: number) {
  const minIndex = index - MAX_WORD_PREFIX_LENGTH;
  let start = index;
  while (start > minIndex && !/[\s/\\:@=._-]/.test(text.charAt(start - 1))) start--;
  // Do not split a surrogate pair.
  return /[\uDC00-\uDFFF]/.test(text.charAt(start)) ? start - 1 : start;
}
