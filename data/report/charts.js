// Bar, dot and line charts of estimates, drawn with Observable Plot.
//
// A row has a `name` and a `value`, and optionally a `colour` and the bounds `low` and `high` of its interval.
import { formatEstimate } from "format";

export const PLOT_STYLE = { fontSize: "11.5px", overflow: "visible" };
export const PERCENT_AXIS = { tickFormat: d3.format(".3~%") };
export const MEAN_CHARACTER_WIDTH_PX = 6.2;
const ROW_HEIGHT_PX = 18;
const SELECTION_COLOUR = "#fff4d6";
const MAX_MARKED_POINTS = 40; // In a longer line, only isolated points get a marker.

/** Return `text`, truncated with an ellipsis to about `width` pixels. */
export function truncateToWidth(text, width) {
  const maxLength = Math.floor(width / MEAN_CHARACTER_WIDTH_PX);
  return text.length > maxLength ? `${text.slice(0, maxLength - 1)}…` : text;
}

const getRowIndex = (_, index) => index;
const hasInterval = (row) => row.low !== null;
const formatTooltip = (row, format) => `${row.name}: ${formatEstimate(row, format)}`;

/** Return the width in pixels of the longest name in `rows`, with padding. */
const estimateLabelWidth = (rows) => 14 + MEAN_CHARACTER_WIDTH_PX * d3.max(rows, (row) => row.name.length);

/** Call `onSelect` with the row of any clicked mark that has the class "clickable". Return `chart`. */
export function addMarkClickHandler(chart, rows, onSelect) {
  chart.addEventListener("click", ({ target }) => {
    if (target.closest(".clickable")) onSelect(rows[target.__data__]);
  });
  return chart;
}

/** Return a chart of `marks` with one labelled, clickable band for each of `rows`. */
function plotHorizontalBands(rows, { width, format, onSelect, selectedIndex = -1, valueAxis = {} }, marks) {
  const marginLeft = Math.min(0.45 * width, estimateLabelWidth(rows));
  const chart = Plot.plot({
    width,
    height: ROW_HEIGHT_PX * rows.length + 26,
    marginLeft,
    marginTop: 2,
    marginBottom: 24,
    style: PLOT_STYLE,
    x: { ticks: (width - marginLeft) / 60, grid: true, label: null, ...valueAxis },
    y: {
      type: "band",
      domain: rows.map(getRowIndex),
      tickFormat: (index) => truncateToWidth(rows[index].name, marginLeft - 8),
      tickSize: 0,
    },
    marks: [
      Plot.cellY(selectedIndex < 0 ? [] : [selectedIndex], { y: (index) => index, fill: SELECTION_COLOUR }),
      marks,
      Plot.cellY(rows, {
        y: getRowIndex,
        fill: "transparent",
        title: (row) => formatTooltip(row, format),
        className: "clickable",
      }),
    ],
  });
  return addMarkClickHandler(chart, rows, onSelect);
}

/** Return a horizontal bar chart, in `options.colour` if it is given and otherwise in each row's colour. */
export function plotBars(rows, options) {
  const bars = Plot.barX(rows, { x: "value", y: getRowIndex, fill: options.colour ?? "colour" });
  return plotHorizontalBands(rows, options, bars);
}

/** Return a dot plot with intervals and a rule at `options.referenceValue`. A dot without an interval is hollow. */
export function plotDots(rows, options) {
  const getColour = (row) => row.colour ?? options.colour;
  return plotHorizontalBands(rows, options, [
    Plot.ruleX([options.referenceValue ?? 0], { stroke: "#888" }),
    Plot.ruleY(rows, {
      y: getRowIndex,
      x1: "low",
      x2: "high",
      stroke: getColour,
      strokeWidth: 2,
      clip: true,
    }),
    Plot.dot(rows, {
      y: getRowIndex,
      x: "value",
      r: 3.2,
      stroke: getColour,
      fill: (row) => (hasInterval(row) ? getColour(row) : "white"),
    }),
  ]);
}

const getTestedValue = (row) => (hasInterval(row) ? row.value : null);

/** Return the upper limit of a value axis. Rows with an interval set it, so that an outlier cannot flatten them. */
function computeAxisLimit(rows) {
  const maxBound = d3.max(rows, (row) => row.high) ?? d3.max(rows, (row) => row.value);
  const cap = 2 * d3.max(rows, getTestedValue) || Number.POSITIVE_INFINITY;
  return Math.min(maxBound, cap) || 1;
}

/** Return a line chart of chronological `rows` with a confidence band. Rows without an interval leave a gap. */
function plotTimeSeries(rows, options) {
  const { width, height, colour, format, onSelect, selectedIndex, valueAxis, isCompact, referenceValue } =
    options;
  const maxTickCount = Math.max(2, Math.floor((width - 50) / estimateLabelWidth(rows)));
  const isDense = rows.length > MAX_MARKED_POINTS;
  const isIsolated = (index) => rows[index - 1]?.low == null && rows[index + 1]?.low == null;
  const getMarkedIndex = (row, index) =>
    row.value != null && hasInterval(row) && (!isDense || isIsolated(index)) ? index : null;
  const getUntestedIndex = (row, index) => (row.value != null && !hasInterval(row) ? index : null);
  const radius = isCompact || isDense ? 1.3 : 2.5;
  const chart = Plot.plot({
    width,
    height,
    marginTop: 8,
    marginRight: 14,
    marginBottom: 24,
    marginLeft: 40,
    style: PLOT_STYLE,
    x: {
      domain: [-0.5, rows.length - 0.5],
      ticks: d3.range(0, rows.length, Math.ceil(rows.length / maxTickCount)),
      tickFormat: (index) => rows[index].name,
    },
    y: {
      domain: [0, Math.max(computeAxisLimit(rows), referenceValue ?? 0)],
      clamp: true,
      ticks: isCompact ? 2 : 4,
      grid: true,
      label: null,
      ...valueAxis,
    },
    marks: [
      selectedIndex >= 0 &&
        Plot.rectX([selectedIndex], {
          x1: selectedIndex - 0.5,
          x2: selectedIndex + 0.5,
          fill: SELECTION_COLOUR,
          stroke: "#e0b84a",
        }),
      referenceValue && Plot.ruleY([referenceValue], { stroke: "#888" }),
      Plot.areaY(rows, { x: getRowIndex, y1: "low", y2: "high", fill: colour, fillOpacity: 0.2 }),
      Plot.lineY(rows, { x: getRowIndex, y: getTestedValue, stroke: colour }),
      Plot.ruleX(rows, { x: getMarkedIndex, y1: "low", y2: "high", stroke: colour, strokeOpacity: 0.35 }),
      Plot.dot(rows, { x: getMarkedIndex, y: "value", r: radius, fill: colour }),
      Plot.dot(rows, { x: getUntestedIndex, y: "value", r: radius, stroke: colour, strokeWidth: 1 }),
      !isCompact &&
        Plot.rectX(rows, {
          x1: (_, index) => index - 0.5,
          x2: (_, index) => index + 0.5,
          fill: "transparent",
          title: (row) => formatTooltip(row, format),
        }),
    ].filter(Boolean),
  });
  chart.classList.add("clickable");
  chart.addEventListener("click", (event) => {
    const index = Math.round(chart.scale("x").invert(d3.pointer(event, chart)[0]));
    if (rows[index]) onSelect(rows[index]);
  });
  return chart;
}

/**
 * Return a chart of `getEstimate(l)` for each slice `l`: a time series if the slices are periods, and otherwise a dot
 * plot of the `options.maxGroups` largest non-empty groups.
 */
export function plotBySlice(view, getEstimate, { selectedSlice = -1, maxGroups, ...options }) {
  const rows = view.slices.map((name, l) => ({ name, l, ...getEstimate(l) }));
  if (view.time) return plotTimeSeries(rows, { height: 170, ...options, selectedIndex: selectedSlice });
  const largestRows = new Set(d3.sort(rows, (row) => -view.counts[row.l]).slice(0, maxGroups));
  const visibleRows = rows.filter((row) => view.counts[row.l] && largestRows.has(row));
  if (!view.ranked && !options.isCompact) visibleRows.sort((first, second) => second.value - first.value);
  const selectedIndex = visibleRows.findIndex((row) => row.l === selectedSlice);
  return plotDots(visibleRows, { ...options, selectedIndex });
}
