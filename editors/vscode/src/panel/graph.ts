// Draws a control-flow graph or a TBAA tree.
import dagre from "@dagrejs/dagre";

import type { Graph, GraphNode } from "../protocol";
import {
  createHtmlElement,
  getLinkAttributes,
  truncateText,
  createSvgElement,
  measureTextWidth,
} from "./dom";

const ROW_HEIGHT = 17;
const PADDING = 7;
const MAX_ROW_LENGTH = 56;

interface Point {
  x: number;
  y: number;
}

/** `x` and `y` are the center. */
interface Box extends Point {
  width: number;
  height: number;
}

interface EdgeRoute extends Partial<Point> {
  points: Point[];
}

export function drawGraph(graph: Graph, direction: "TB" | "LR"): HTMLElement {
  const layout = computeLayout(graph, direction);
  const getBox = (id: string) => layout.node(id) as Box;
  const { width = 0, height = 0 } = layout.graph() as Partial<Box>;
  const arrowAttributes = {
    id: "arrow",
    viewBox: "0 0 8 8",
    refX: 8,
    refY: 4,
    markerWidth: 6,
    markerHeight: 6,
    orient: "auto",
  };
  const svgRoot = createSvgElement(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    createSvgElement("marker", arrowAttributes, createSvgElement("path", { d: "M0 0L8 4L0 8z" })),
    ...graph.groups.flatMap(({ label }, index) =>
      layout.hasNode(`g${index}`) ? [drawGroup(label, getBox(`g${index}`))] : [],
    ),
    ...graph.edges.map((edge, index) =>
      drawEdge(edge, layout.edge(`n${edge.from}`, `n${edge.to}`, `e${index}`) as EdgeRoute),
    ),
    ...graph.nodes.map((node, index) => drawNode(node, getBox(`n${index}`))),
  );
  // The graph scales down to fit the panel, and scrolls below 70% of its size.
  svgRoot.style.minWidth = `${0.7 * width}px`;
  return createHtmlElement(
    "section",
    {},
    createHtmlElement("h2", {}, graph.title),
    ...drawLegend(graph),
    svgRoot,
  );
}

function computeLayout({ nodes, edges, groups }: Graph, rankdir: "TB" | "LR") {
  const layout = new dagre.graphlib.Graph({ compound: true, multigraph: true });
  layout.setGraph({ rankdir, nodesep: 26, ranksep: 36, edgesep: 16, marginx: 10, marginy: 10 });
  nodes.forEach(({ rows, group }, index) => {
    const width = Math.max(
      ...rows.map((row) => measureTextWidth(truncateText(row.text, MAX_ROW_LENGTH))),
    );
    layout.setNode(`n${index}`, {
      width: width + 2 * PADDING + 4,
      height: rows.length * ROW_HEIGHT + PADDING,
    });
    // Only groups that contain a node are laid out.
    for (
      let childId = `n${index}`, groupIndex = group;
      groupIndex !== null;
      groupIndex = groups[groupIndex]?.parent ?? null
    ) {
      layout.setNode(`g${groupIndex}`, {});
      layout.setParent(childId, `g${groupIndex}`);
      childId = `g${groupIndex}`;
    }
  });
  edges.forEach(({ from, to, label }, index) => {
    const size = label ? { width: measureTextWidth(label), height: ROW_HEIGHT, labelpos: "c" } : {};
    layout.setEdge(`n${from}`, `n${to}`, size, `e${index}`);
  });
  dagre.layout(layout);
  return layout;
}

function drawFrame(
  { x, y, width, height }: Box,
  className: string,
  ...children: SVGElement[]
): SVGElement {
  const transform = `translate(${x - width / 2} ${y - height / 2})`;
  return createSvgElement(
    "g",
    { class: className, transform },
    createSvgElement("rect", { width, height, rx: 4 }),
    ...children,
  );
}

function drawGroup(label: string, box: Box): SVGElement {
  return drawFrame(box, "group", createSvgElement("text", { x: PADDING, y: 13 }, label));
}

function drawNode({ rows, current }: GraphNode, box: Box): SVGElement {
  const textElements = rows.map(({ text, line, tone }, index) => {
    const textAttributes = {
      x: PADDING,
      y: (index + 1) * ROW_HEIGHT - 1,
      class: index === 0 ? `heading ${tone}` : tone,
    };
    return createSvgElement(
      "text",
      { ...textAttributes, ...getLinkAttributes(line) },
      truncateText(text, MAX_ROW_LENGTH),
      createSvgElement("title", {}, text),
    );
  });
  const node = drawFrame(box, current ? "node current" : "node", ...textElements);
  const line = rows[0]?.line;
  if (line) node.setAttribute("data-line", String(line));
  return node;
}

function drawEdge(
  { label, back }: Graph["edges"][number],
  { points, x = 0, y = 0 }: EdgeRoute,
): SVGElement {
  // Each bend is a quadratic curve between the midpoints of its two segments.
  const pathCommands = points.map((point, index) => {
    const next = points[index + 1];
    if (index === 0 || !next) return `${index === 0 ? "M" : "L"}${point.x} ${point.y}`;
    return `Q${point.x} ${point.y} ${(point.x + next.x) / 2} ${(point.y + next.y) / 2}`;
  });
  const path = createSvgElement("path", { d: pathCommands.join(""), "marker-end": "url(#arrow)" });
  return createSvgElement(
    "g",
    { class: back ? "edge back" : "edge" },
    path,
    createSvgElement("text", { x, y: y + 4 }, label),
  );
}

function drawLegend({ nodes, note }: Graph): HTMLElement[] {
  const tones = new Set(nodes.flatMap((node) => node.rows.map((row) => row.tone)));
  const entries = [
    tones.has("good") && createHtmlElement("span", { class: "good" }, "■ can be speculated"),
    tones.has("bad") && createHtmlElement("span", { class: "bad" }, "■ cannot be speculated"),
    note !== null && createHtmlElement("span", {}, note),
  ].filter((entry) => entry !== false);
  return entries.length > 0 ? [createHtmlElement("p", { class: "legend" }, ...entries)] : [];
}
