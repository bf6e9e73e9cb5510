// The affinities between topics in one slice, as a network, a heatmap and a table.
import { addMarkClickHandler, MEAN_CHARACTER_WIDTH_PX, PLOT_STYLE, truncateToWidth } from "charts";
import { createHeading, createNote } from "dom";
import { renderFigure } from "figure";
import { formatDecimal, formatEstimate } from "format";
import { createLink, getPairParameters, selectPair, selectTopic } from "selection";
import { createIntervalColumn, createNumberColumn, renderTable } from "table";

const MAX_NETWORK_EDGES = 20;
const MAX_NETWORK_NODES = 22; // More labels would overlap.
const MAX_COLOUR_AFFINITY = 4; // The heatmap's colour scale saturates at this affinity and at its reciprocal.
const MIN_LABELLED_CELL_WIDTH_PX = 26;

/** Order estimates by descending lower bound, with untested ones last. */
export const compareLowerBounds = (first, second) => (second.low ?? -1) - (first.low ?? -1);

const formatPairTooltip = (view, pair) =>
  `${view.getPairName(pair.b, pair.c)}: ${formatEstimate(pair, formatDecimal)}`;

/** Return the first of `sortedPairs` whose interval lies above 1, within the limits on edges and nodes. */
function selectEdges(sortedPairs) {
  const edges = [];
  const nodes = new Set();
  for (const pair of sortedPairs.filter(({ low }) => low > 1)) {
    if (
      edges.length < MAX_NETWORK_EDGES &&
      nodes.union(new Set([pair.b, pair.c])).size <= MAX_NETWORK_NODES
    ) {
      edges.push(pair);
      nodes.add(pair.b).add(pair.c);
    }
  }
  return edges;
}

/** Return the nodes of `edges` in depth-first order, which keeps the edges short in a circular layout. */
function orderNodesDepthFirst(edges) {
  const visitedNodes = new Set();
  function visitNode(node) {
    if (visitedNodes.has(node)) return;
    visitedNodes.add(node);
    for (const { b, c } of edges) {
      if (b === node) visitNode(c);
      else if (c === node) visitNode(b);
    }
  }
  for (const edge of edges) visitNode(edge.b);
  return [...visitedNodes];
}

function plotNetwork(view, edges, width) {
  const nodes = orderNodesDepthFirst(edges);
  const getAngle = (b) => (2 * Math.PI * nodes.indexOf(b)) / nodes.length;
  const getX = (b) => Math.sin(getAngle(b));
  const getY = (b) => Math.cos(getAngle(b));
  const diameter = Math.min(380, 0.5 * width);
  const sideMargin = (width - diameter) / 2;
  const createLabelMark = (textAnchor, dx, isIncluded) =>
    Plot.text(nodes.filter(isIncluded), {
      x: getX,
      y: (b) => getY(b) * (Math.abs(getX(b)) < 0.01 ? 1.1 : 1),
      text: (b) => truncateToWidth(view.getName(b), sideMargin - 12),
      textAnchor,
      dx,
    });
  const chart = Plot.plot({
    width,
    height: diameter + 60,
    margin: 30,
    marginLeft: sideMargin,
    marginRight: sideMargin,
    style: PLOT_STYLE,
    x: { domain: [-1, 1], axis: null },
    y: { domain: [-1, 1], axis: null },
    r: { range: [0, 10] },
    marks: [
      Plot.arrow(edges, {
        x1: (edge) => getX(edge.b),
        y1: (edge) => getY(edge.b),
        x2: (edge) => getX(edge.c),
        y2: (edge) => getY(edge.c),
        bend: view.directed && 10,
        headLength: view.directed ? 6 : 0,
        inset: 9,
        stroke: "#2166ac",
        strokeOpacity: 0.55,
        strokeWidth: (edge) => Math.min(8, 2 + 2 * Math.log2(edge.value)),
        title: (edge) => formatPairTooltip(view, edge),
        className: "edges",
      }),
      Plot.dot(nodes, {
        x: getX,
        y: getY,
        r: (b) => view.topics[b].share,
        fill: (b) => view.getColour(b),
        title: (b) => view.getName(b),
        className: "clickable",
      }),
      createLabelMark("start", 12, (b) => getX(b) > 0.01),
      createLabelMark("end", -12, (b) => getX(b) < -0.01),
      createLabelMark("middle", 0, (b) => Math.abs(getX(b)) <= 0.01),
    ],
  });
  chart.querySelector(".edges").addEventListener("click", ({ target }) => {
    const { b, c } = edges[target.__data__];
    selectPair(b, c);
  });
  return addMarkClickHandler(chart, nodes, selectTopic);
}

function plotHeatmap(view, pairs, width) {
  const topicIndices = d3.range(view.k);
  const maxNameLength = d3.max(topicIndices, (b) => view.getName(b).length);
  const marginLeft = Math.min(0.4 * width, 10 + MEAN_CHARACTER_WIDTH_PX * maxNameLength);
  const cellWidth = Math.min(38, (width - marginLeft) / view.k);
  const minAffinity = 1 / MAX_COLOUR_AFFINITY;
  const colourScale = d3
    .scaleDivergingLog([minAffinity, 1, MAX_COLOUR_AFFINITY], d3.interpolateRdBu)
    .clamp(true);
  const position = view.directed ? { x: "c", y: "b" } : { x: "b", y: "c" };
  const labelledPairs =
    cellWidth < MIN_LABELLED_CELL_WIDTH_PX ? [] : pairs.filter((pair) => pair.low != null);
  const chart = Plot.plot({
    width: marginLeft + cellWidth * view.k,
    height: Math.max(cellWidth, 13) * view.k + 28,
    margin: 0,
    marginLeft,
    marginBottom: 28,
    padding: 0.04,
    round: false,
    style: PLOT_STYLE,
    x: {
      type: "band",
      domain: topicIndices,
      ticks: d3.range(0, view.k, Math.ceil(22 / cellWidth)),
      tickFormat: (b) => view.getId(b),
      tickSize: 0,
      label: view.directed ? "then this topic" : null,
    },
    y: {
      type: "band",
      domain: topicIndices,
      tickFormat: (b) => truncateToWidth(view.getName(b), marginLeft - 6),
      tickSize: 0,
      label: null,
    },
    marks: [
      Plot.cell(pairs, {
        ...position,
        fill: (pair) => (pair.low == null ? "#ccc" : colourScale(Math.max(pair.value, minAffinity))),
        title: (pair) => formatPairTooltip(view, pair),
        className: "clickable",
      }),
      Plot.text(labelledPairs, {
        ...position,
        text: (pair) => pair.value.toFixed(1),
        fill: (pair) => (Math.abs(Math.log2(pair.value)) > 1.2 ? "white" : "black"),
        pointerEvents: "none",
      }),
    ],
  });
  return addMarkClickHandler(chart, pairs, (pair) => selectPair(pair.b, pair.c));
}

/** Return the network figure, or a note if no pair has an interval above 1. */
function renderNetwork(view, pairs, scopeSentence, width) {
  const edges = selectEdges(pairs);
  if (edges.length) {
    const subtitle = `${scopeSentence} These are the surest of the pairs whose affinity is above 1.`;
    return renderFigure("The closest pairs", subtitle, { chart: plotNetwork(view, edges, width) });
  }
  const reason = pairs.every((pair) => pair.low == null)
    ? "There are too few documents to test any pair."
    : "No pair surely meets more often than by chance.";
  return createNote(`${scopeSentence} ${reason}`);
}

/** Return the column of pair names. Its links also set the URL parameters from `getExtraParameters(row)`. */
export function createPairColumn(view, getExtraParameters = () => ({})) {
  const getValue = (row) => view.getPairName(row.b, row.c);
  const render = (row) =>
    createLink({ ...getPairParameters(row.b, row.c), ...getExtraParameters(row) }, getValue(row));
  return { name: "Topics", getValue, render };
}

export function renderRelations({ view, l }, width) {
  if (view.k < 2) return [];
  const pairs = view.pairs.map(([b, c]) => ({ b, c, ...view.getAffinity(b, c, l) })).sort(compareLowerBounds);
  const scopeSentence = `In ${view.describeScope(l)}.`;
  const heatmapSubtitle = `${scopeSentence} Blue is above 1, red below, and grey not tested.`;
  const columns = [
    createPairColumn(view),
    createNumberColumn("Affinity", "value", formatDecimal),
    createIntervalColumn(formatDecimal),
  ];
  return [
    createHeading("Which topics go together"),
    renderNetwork(view, pairs, scopeSentence, width),
    renderFigure("The affinity of each pair", heatmapSubtitle, { chart: plotHeatmap(view, pairs, width) }),
    renderTable("pairs", columns, pairs),
  ];
}
