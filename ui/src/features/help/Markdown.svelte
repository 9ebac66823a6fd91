<!-- Renders Markdown tokens as elements, never as HTML text. Images and raw HTML are omitted. -->
<script lang="ts">
  import type { MarkedToken, Token } from "marked";
  import { formatAnchor, parsePage, resolveLink, type ManualPage } from "./manual";

  type Props = { page: ManualPage; onnavigate: (page: ManualPage, anchor: string) => unknown };
  const { page, onnavigate }: Props = $props();
  const TAGS = { paragraph: "p", blockquote: "blockquote", strong: "strong", em: "em", del: "del" };
</script>

{#snippet renderTokens(tokens: Token[])}
  {#each tokens as MarkedToken[] as token (token)}
    {#if token.type === "heading"}
      <svelte:element this={`h${Math.min(token.depth + 1, 6)}`} data-anchor={formatAnchor(token.text)}>
        {@render renderTokens(token.tokens)}
      </svelte:element>
    {:else if token.type === "paragraph" || token.type === "blockquote" || token.type === "strong" || token.type === "em" || token.type === "del"}
      <svelte:element this={TAGS[token.type]}>{@render renderTokens(token.tokens)}</svelte:element>
    {:else if token.type === "list"}
      <svelte:element this={token.ordered ? "ol" : "ul"} class="list">
        {#each token.items as item (item)}<li>{@render renderTokens(item.tokens)}</li>{/each}
      </svelte:element>
    {:else if token.type === "table"}
      <table>
        <thead>
          <tr>
            {#each token.header as cell (cell)}
              <svelte:element this={cell.text ? "th" : "td"}>
                {@render renderTokens(cell.tokens)}
              </svelte:element>
            {/each}
          </tr>
        </thead>
        <tbody>
          {#each token.rows as row (row)}
            <tr>
              {#each row as cell (cell)}<td>{@render renderTokens(cell.tokens)}</td>{/each}
            </tr>
          {/each}
        </tbody>
      </table>
    {:else if token.type === "code"}
      <pre><code>{token.text}</code></pre>
    {:else if token.type === "codespan"}
      <code>{token.text}</code>
    {:else if token.type === "link"}
      {const target = $derived(resolveLink(page, token.href))}
      {#if target}
        <a
          href={token.href}
          onclick={(event) => (event.preventDefault(), onnavigate(target.page, target.anchor))}
          onauxclick={(event) => event.preventDefault()}
          draggable="false"
        >
          {@render renderTokens(token.tokens)}
        </a>
      {:else}
        {@render renderTokens(token.tokens)}{#if token.href !== token.text}<span class="muted">
            &nbsp;({token.href})
          </span>{/if}
      {/if}
    {:else if token.type === "text" && token.tokens}
      {@render renderTokens(token.tokens)}
    {:else if token.type === "text" || token.type === "escape"}
      {token.text}
    {:else if token.type === "br"}
      <br />
    {/if}
  {/each}
{/snippet}

<div class="markdown">{@render renderTokens(parsePage(page))}</div>

<style>
  .markdown {
    line-height: 1.6;
    overflow-wrap: break-word;
  }
  .markdown > :global(* + *) {
    margin-top: 10px;
  }
  .markdown :global(h2) {
    font-size: 18px;
  }
  .markdown :global(:is(h3, h4, h5)) {
    margin-top: 22px;
    font-size: 13px;
    font-weight: 600;
  }
  .markdown :global(h3) {
    font-size: 15px;
  }
  .list {
    padding-left: 22px;
    list-style: revert;
  }
  a {
    color: var(--accent);
  }
  code {
    padding: 1px 3px;
    border-radius: 4px;
    background: var(--hover);
  }
  pre {
    padding: 10px 12px;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--panel);
    white-space: pre-wrap;
  }
  pre code {
    padding: 0;
    background: none;
  }
  table {
    width: 100%;
    border-collapse: collapse;
  }
  tr > :global(*) {
    min-width: 96px;
    padding: 6px 12px 6px 0;
    border-bottom: 1px solid var(--line);
    text-align: start;
    vertical-align: top;
    overflow-wrap: anywhere;
  }
</style>
