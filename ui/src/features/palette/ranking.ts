// Ranks the palette's items by how well they match a query.

/** The lowercase text of an item, which is computed once rather than at each keystroke. */
export type SearchText = { label: string; words: string; initials: string; context: string };

const SCORES = { exact: 100, prefix: 80, word: 70, initials: 50, substring: 40, context: 25, fuzzy: 15 };
const UNICODE_PATTERNS = { caseChange: /(\p{Ll})(\p{Lu})/gu, separators: /[^\p{L}\p{N}]+/u };
/** Equivalent for ASCII text, and faster. */
const ASCII_PATTERNS = { caseChange: /([a-z])([A-Z])/g, separators: /[^a-z0-9]+/ };

/** `context` has the keywords and details, which match with a lower score than `label`. */
export function createSearchText(label: string, context: string): SearchText {
  const { caseChange, separators } = /^[ -~]*$/.test(label) ? ASCII_PATTERNS : UNICODE_PATTERNS;
  const words = label.replace(caseChange, "$1 $2").toLowerCase().split(separators);
  return {
    label: label.toLowerCase().replace(/…$/, ""),
    words: ` ${words.join(" ")}`,
    initials: words.map((word) => word.charAt(0)).join(""),
    context: context.toLowerCase(),
  };
}

/**
 * Returns the number of items that match every term of `query`, and the best `limit` of them in order.
 * `getBonus` adjusts the score of a match. Equal scores keep the order of `entries`. Fuzzy matches count only if
 * there is no other match.
 */
export function rankItems<Item>(
  entries: { item: Item; text: SearchText }[],
  query: string,
  limit: number,
  getBonus: (item: Item) => number,
) {
  const terms = query.toLowerCase().split(/\s+/).filter(Boolean).map(createTerm);
  const phrase = terms.length > 1 ? createTerm(terms.map(({ text }) => text).join(" ")) : null;
  const createRanking = () => ({ matchCount: 0, best: [] as { item: Item; score: number }[] });
  const [literal, fuzzy] = [createRanking(), createRanking()];
  for (const { item, text } of entries) {
    const termScore = scoreTerms(text, terms);
    if (termScore === 0) continue;
    // Of two equal matches, the shorter label is closer to the query.
    const lengthPenalty = Math.min(text.label.length, 50) / 25;
    const score = Math.max(termScore, phrase ? scoreTerm(text, phrase) : 0) + getBonus(item) - lengthPenalty;
    const ranking = termScore === SCORES.fuzzy ? fuzzy : literal;
    ranking.matchCount++;
    // A bounded insertion sort, since one letter can match every item.
    if (score <= (ranking.best[limit - 1]?.score ?? -Infinity)) continue;
    ranking.best.splice(ranking.best.findLastIndex((it) => it.score >= score) + 1, 0, { item, score });
    ranking.best.splice(limit);
  }
  const { matchCount, best } = literal.matchCount > 0 ? literal : fuzzy;
  return { matchCount, results: best.map(({ item }) => item) };
}

/** `wordStart` and `initial` are the forms in which `text` occurs in `SearchText.words`. */
const createTerm = (text: string) => ({ text, wordStart: ` ${text}`, initial: ` ${text.charAt(0)}` });
type Term = ReturnType<typeof createTerm>;

/** Returns the mean score of `terms`, or 0 if one does not match. */
function scoreTerms(text: SearchText, terms: Term[]) {
  let sum = 0;
  for (const term of terms) {
    const score = scoreTerm(text, term);
    if (score === 0) return 0;
    sum += score;
  }
  return sum / terms.length;
}

function scoreTerm({ label, words, initials, context }: SearchText, { text, wordStart, initial }: Term) {
  if (label.startsWith(text)) return label.length === text.length ? SCORES.exact : SCORES.prefix;
  if (words.includes(wordStart)) return SCORES.word;
  if (initials.startsWith(text)) return SCORES.initials;
  if (label.includes(text)) return SCORES.substring;
  if (context.includes(text)) return SCORES.context;
  return words.includes(initial) && isSubsequence(text, label) ? SCORES.fuzzy : 0;
}

function isSubsequence(term: string, label: string) {
  let offset = 0;
  for (const character of term) {
    offset = label.indexOf(character, offset) + 1;
    if (offset === 0) return false;
  }
  return true;
}
