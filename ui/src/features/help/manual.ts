// The manual: every Markdown file in docs/, embedded at build time in the chunk that Help loads.
import { lexer, type Token } from "marked";

export type ManualPage = { path: string; title: string; headings: string; text: string };
/** A level-2 section of the index, with the pages that it links to. */
export type ManualPart = { title: string; pages: ManualPage[] };

const INDEX_PATH = "docs/README.md";
const sources = import.meta.glob<string>(["../../../../docs/**/*.md", "../../../../CHANGELOG.md"], {
  query: "?raw",
  import: "default",
  eager: true,
});

function createPage([modulePath, text]: [string, string]): ManualPage {
  const path = modulePath.replace(/^(\.\.\/)+/, "");
  const heading = /^# (.+)/m.exec(text)?.[1]?.replaceAll("`", "");
  const headings = text.match(/^##+ .+/gm)?.join("\n") ?? "";
  return { path, text, headings, title: path === INDEX_PATH ? "Overview" : (heading ?? path) };
}

const embeddedPages = Object.entries(sources).map(createPage);
const indexPages = embeddedPages.filter(({ path }) => path === INDEX_PATH);

/** Splits `index` at its level-2 headings. A page that it does not link to is left out of Help's list. */
function parseParts(index: ManualPage): ManualPart[] {
  const [, ...sections] = index.text.split(/^## /m);
  return sections.map((section) => ({
    title: section.slice(0, section.indexOf("\n")),
    pages: [...section.matchAll(/\]\((.+?)\)/g)].flatMap(
      ([, href = ""]) => resolveLink(index, href)?.page ?? [],
    ),
  }));
}

export const parts = indexPages.flatMap(parseParts);
export const pages = [...indexPages, ...parts.flatMap((part) => part.pages)];

/** Resolves the link `href` of the page `from`. Returns `null` unless its target is in the manual. */
export function resolveLink(from: ManualPage, href: string) {
  const base = "https://manual.invalid/";
  const [target = "", anchor = ""] = new URL(href, base + from.path).href.split("#");
  const page = embeddedPages.find(({ path }) => base + path === target);
  return page ? { page, anchor: decodeURIComponent(anchor) } : null;
}

/** Returns the anchor that GitHub generates for `heading`. */
export const formatAnchor = (heading: string) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, "")
    .replaceAll(" ", "-");

export const parsePage = ({ text }: ManualPage): Token[] => lexer(text);
