<!--
  Renders every Lucide icon: `vite.config.ts` substitutes it for the library's base component, whose reactive
  attributes take up to half of the script time of a list. It supports only the props declared here.
-->
<script lang="ts">
  type Props = {
    icon: { node: [tag: string, attributes: Record<string, string>][] };
    size: number;
    color?: string;
    "aria-label"?: string;
  };
  const { icon, size, color = "currentColor", "aria-label": label }: Props = $props();

  function appendShapes(svg: SVGElement) {
    const shapes = icon.node.map(([tag, attributes]) => {
      const shape = document.createElementNS(svg.namespaceURI, tag);
      for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
      return shape;
    });
    svg.replaceChildren(...shapes);
  }
</script>

<svg
  width={size}
  height={size}
  viewBox="0 0 24 24"
  fill="none"
  stroke={color}
  stroke-width="2"
  stroke-linecap="round"
  stroke-linejoin="round"
  role={label ? "img" : undefined}
  aria-label={label}
  aria-hidden={label ? undefined : true}
  {@attach appendShapes}
></svg>
