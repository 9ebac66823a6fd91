import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [svelte()],
  // Each Lucide icon imports its base component by this path.
  resolve: { alias: { "../Icon.svelte": `${import.meta.dirname}/src/components/LucideIcon.svelte` } },
  build: {
    // Inlined assets would be data: URLs, which the content security policy blocks.
    assetsInlineLimit: 0,
    // A style sheet that a view adds later would restyle the whole page.
    cssCodeSplit: false,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
  },
});
