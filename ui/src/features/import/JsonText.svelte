<script lang="ts">
  const { text }: { text: string } = $props();
</script>

<pre class="card mono wrap">{text}</pre>

<style>
  pre {
    flex: none;
    padding: 10px 12px;
    background: var(--panel);
    white-space: pre-wrap;
  }
</style>
