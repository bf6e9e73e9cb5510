// The sections of the main column: topics, trends, the comparison of two slices, changes, drift and validation.
import { PERCENT_AXIS, plotBars, plotBySlice, plotDots } from "charts";
import { reportData, views } from "data";
import {
  createElement,
  createHeading,
  createNote,
  createSubheading,
  createTopicLabel,
  preventOptionWrapping,
} from "dom";
import { renderFigure } from "figure";
import {
  capitalize,
  formatCount,
  formatDecimal,
  formatEstimate,
  formatPercent,
  formatPercentagePoints,
  formatRate,
  formatSignificance,
  SIGNIFICANCE_LEVEL,
} from "format";
import { createPairColumn } from "relations";
import { createLink, getSliceParameters, getTopicParameters, selectTopic, updateSelection } from "selection";
import { createIntervalColumn, createNumberColumn, renderTable } from "table";

const MIN_SUBPLOT_WIDTH_PX = 230;
const MAX_SUBPLOT_GROUPS = 12; // The chart in the details panel shows all groups.
const MAX_TOPIC_BARS = 25;
const MAX_LISTED_WORDS = 10;
const MIN_STABILITY = 0.5;

const SIGNIFICANCE_COLUMN = {
  name: "Difference is",
  getValue: formatSignificance,
  getSortKey: (row) => row.q,
};

const selectRowTopic = (row) => selectTopic(row.b);

/** Return a link to topic `b` of `view`, which also sets the URL parameters in `extraParameters`. */
const createTopicLink = (view, b, extraParameters) =>
  createLink({ node: view.path, ...getTopicParameters(b), ...extraParameters }, createTopicLabel(view, b));

const createTopicColumn = (view, getExtraParameters) => ({
  name: "Topic",
  getValue: (row) => view.getName(row.b),
  render: (row) => createTopicLink(view, row.b, getExtraParameters?.(row)),
});

/** Return whether the label's words corroborate the difference in `row`, unless its test is not significant. */
function formatCorroboration(row) {
  if (row.corroborated == null || row.q === null || row.q >= SIGNIFICANCE_LEVEL) return "";
  if (row.corroborated) return `carried by ${row.carried_by}`;
  return row.opposed_by ? `not corroborated: opposed by ${row.opposed_by}` : "not corroborated";
}

/** Return the columns of the label's rates for two `shareFields`, and of the check against them. */
const createCorroborationColumns = (view, shareFields) => [
  {
    name: "Label words per 1,000",
    getValue(row) {
      const rates = shareFields.map((field) => row[`${field}_rate`]);
      return rates.includes(null) || rates.includes(undefined) ? "" : rates.map(formatRate).join(" vs ");
    },
    getSortKey: (row) => row[`${shareFields[0]}_rate`],
    isNumeric: true,
  },
  {
    name: "Check",
    getValue(row) {
      const isUnstable = (view.topics[row.b]?.stability ?? 1) < MIN_STABILITY;
      return [formatCorroboration(row), isUnstable && "unstable topic"].filter(Boolean).join("; ");
    },
  },
];

const renderRowOrderNotice = (text) =>
  createElement(
    "p",
    { class: "notice" },
    createElement("b", {}, "Note on row order. "),
    preventOptionWrapping(text),
  );

/** Return a notice with both remedies, if the significance of any of `rows` depends on row order. */
function renderAmbiguityNotice(rows) {
  if (!rows.some((row) => row.ambiguous)) return null;
  const explanation =
    "A difference marked “ambiguous” below is clear or not depending on whether neighbouring rows are independent.";
  return renderRowOrderNotice(`${explanation} ${reportData.rowOrderRemedy}`);
}

/** Return a bar chart of the largest shares in `rows`, followed by the last row, which is "other". */
function renderTopicSizes(view, rows, l, width) {
  const largestRows = d3.sort(rows.slice(0, -1), (row) => -row.value).slice(0, MAX_TOPIC_BARS);
  const options = { width, format: formatPercent, valueAxis: PERCENT_AXIS, onSelect: selectRowTopic };
  const chart = plotBars([...largestRows, rows.at(-1)], options);
  const title = view.k > MAX_TOPIC_BARS ? `The ${MAX_TOPIC_BARS} largest topics` : "The topics by size";
  return renderFigure(title, `Share of the text in ${view.describeScope(l)}.`, { chart });
}

/** Return the top words of a topic's `row` that are not in its label. */
function formatExtraWords(row) {
  if (!row.words) return "what fits no topic";
  const labelWords = row.originalLabel.split(", ");
  return row.words
    .slice(0, MAX_LISTED_WORDS)
    .filter((word) => !labelWords.includes(word))
    .join(", ");
}

export function renderTopics({ view, b, l }, width) {
  const rows = d3
    .range(view.k + 1)
    .map((topic) => ({ ...view.topics[topic], ...view.createTopicRow(topic), ...view.getShare(topic, l) }));
  const columns = [
    createTopicColumn(view),
    { name: "More words", getValue: formatExtraWords },
    createNumberColumn("Share of the text", "value", formatPercent),
    ...(l < 0 ? [] : [createIntervalColumn(formatPercent)]),
    createNumberColumn("Stability", "stability", (value) => (value == null ? "" : formatDecimal(value))),
  ];
  const title = view.path === "root" ? "Topics" : view.title;
  const documentCount = formatCount(l < 0 ? view.documents : view.counts[l]);
  return [
    createHeading(view.branch ? `Topics inside ${title}` : title),
    createNote(`In ${view.describeScope(l)}: ${documentCount} documents. A stability above 0.7 is good.`),
    renderTopicSizes(view, rows, l, width),
    renderTable("topics", columns, rows, { rowLimit: rows.length, isSelected: (row) => row.b === b }),
  ];
}

/** Return a subplot of `getShare(b, l)` by slice `l` for each topic `b` of `topicIndices`. */
function createShareSubplots(view, topicIndices, width, getShare = (b, l) => view.getShare(b, l)) {
  const columnCount = Math.max(1, Math.floor(width / MIN_SUBPLOT_WIDTH_PX));
  const subplotWidth = Math.floor(width / columnCount);
  return topicIndices.map((b) => {
    const chart = plotBySlice(view, (l) => getShare(b, l), {
      width: subplotWidth,
      height: 105,
      colour: view.getColour(b),
      format: formatPercent,
      valueAxis: PERCENT_AXIS,
      isCompact: true,
      maxGroups: MAX_SUBPLOT_GROUPS,
      onSelect: (row) =>
        updateSelection({ node: view.path, ...getTopicParameters(b), ...getSliceParameters(view, row.l) }),
    });
    chart.dataset.topic = b;
    return { chart, width: subplotWidth, name: view.getName(b), link: createTopicLink(view, b) };
  });
}

export function renderTrends({ view }, width) {
  if (!view.hasSlices) return [];
  const truncationNote =
    view.slices.length > MAX_SUBPLOT_GROUPS
      ? ` These are the ${MAX_SUBPLOT_GROUPS} largest groups; a topic's own chart has all.`
      : "";
  const subtitle = view.time
    ? `${view.describeSliceRange()}.`
    : `The topics that differ most come first.${truncationNote}`;
  const branch = view.branch ? ` in ${view.describeScope(-1)}` : "";
  return [
    createHeading(`By ${view.by}`),
    renderFigure(
      `Each topic's share of the text${branch}, by ${view.by}`,
      `${subtitle} Each has its own scale.`,
      ...createShareSubplots(view, [...view.order, view.k], width),
    ),
  ];
}

/** Return topic `b`'s shares in two slices and their difference, with its test if the page stores one. */
function createComparisonRow(view, b, firstSlice, secondSlice) {
  const firstShare = view.getShare(b, firstSlice).value;
  const secondShare = view.getShare(b, secondSlice).value;
  const value = firstShare == null || secondShare == null ? null : firstShare - secondShare;
  const difference = view.getDifference(b, firstSlice, secondSlice) ?? { value, low: null };
  const corroboration = view.getCorroboration(b, firstSlice, secondSlice);
  return { ...view.createTopicRow(b), firstShare, secondShare, ...difference, ...corroboration };
}

export function renderComparison({ view, l, referenceSlice }, width) {
  if (referenceSlice < 0) return [];
  const firstName = capitalize(view.describeScope(l));
  const secondName = view.describeScope(referenceSlice);
  const rows = d3
    .range(view.k + 1)
    .map((b) => createComparisonRow(view, b, l, referenceSlice))
    .sort((first, second) => second.value - first.value);
  const valueAxis = { tickFormat: (value) => d3.format("+~f")(100 * value) };
  const chart = plotDots(rows, {
    width,
    format: formatPercentagePoints,
    valueAxis,
    onSelect: selectRowTopic,
  });
  const columns = [
    createTopicColumn(view),
    createNumberColumn(firstName, "firstShare", formatPercent),
    createNumberColumn(capitalize(secondName), "secondShare", formatPercent),
    createNumberColumn("Points", "value", formatPercentagePoints),
    createIntervalColumn(formatPercentagePoints),
    SIGNIFICANCE_COLUMN,
    ...createCorroborationColumns(view, ["first", "second"]),
  ];
  const subtitle = "In points of share. A topic to the right is larger in the first.";
  return [
    createHeading(`${firstName} compared with ${secondName}`),
    !view.comparisons &&
      createNote(
        "There are too many pairs for the page to hold their tests. Compare the two shares' own intervals.",
      ),
    renderFigure(`${firstName} less ${secondName}`, subtitle, { chart }),
    renderAmbiguityNotice(rows),
    renderTable("differences", columns, rows, { rowLimit: rows.length }),
  ];
}

/** Return the significant changes of one `kind`, and then those whose significance depends on row order. */
function renderChangeList(view, kind, title, description, valueColumns) {
  const { rows, ambiguous: ambiguousRows, tested: isTested, clear: significantCount } = view.changes[kind];
  const sliceColumn = {
    name: capitalize(view.by),
    getValue: (row) => view.slices[row.l],
    getSortKey: (row) => row.l,
    render: (row) => createLink(getSliceParameters(view, row.l), view.slices[row.l]),
  };
  const columns = [sliceColumn, ...valueColumns];
  const nodes = [createSubheading(title)];
  if (rows.length > 0) {
    const truncationNote =
      significantCount > rows.length
        ? ` These are the ${formatCount(rows.length)} surest of ${formatCount(significantCount)}.`
        : "";
    nodes.push(createNote(description + truncationNote), renderTable(kind, columns, rows));
  }
  if (ambiguousRows.length > 0) {
    nodes.push(
      createNote("These are significant or not depending on whether neighbouring rows are independent."),
      renderTable(`${kind}-ambiguous`, columns, ambiguousRows),
    );
  }
  if (rows.length + ambiguousRows.length === 0)
    nodes.push(createNote(describeEmptyChangeList(view, isTested)));
  return nodes;
}

function describeEmptyChangeList(view, isTested) {
  if (view.rowOrder) return "None is listed, but see the note on row order.";
  if (!isTested) return "Not tested: there are too few documents.";
  return "None is clear, among those with enough documents for a test.";
}

/** Return the column of the share in `field`, with the range of slices in `row.spans[spanIndex]`. */
const createSpanShareColumn = (name, field, spanIndex) => ({
  name,
  getValue: (row) => `${formatPercent(row[field])} (${row.spans[spanIndex]})`,
  getSortKey: (row) => row[field],
  render: (row) => [
    `${formatPercent(row[field])} `,
    createElement("span", { class: "slice-range" }, `(${row.spans[spanIndex]})`),
  ],
  isNumeric: true,
});

export function renderChanges({ view }) {
  if (!view.changes) return [];
  const getRowSliceParameters = (row) => getSliceParameters(view, row.l);
  const topicColumn = createTopicColumn(view, getRowSliceParameters);
  const shiftColumns = [
    topicColumn,
    createSpanShareColumn("Share before", "before", 0),
    createSpanShareColumn("Share from then", "after", 1),
    createIntervalColumn(formatPercentagePoints, "Step, in points (95%)"),
    ...createCorroborationColumns(view, ["before", "after"]),
  ];
  const shareColumns = [
    topicColumn,
    createNumberColumn("Share there", "value", formatPercent),
    createNumberColumn("Elsewhere", "others", formatPercent),
    ...createCorroborationColumns(view, ["value", "others"]),
  ];
  const affinityColumns = [
    createPairColumn(view, getRowSliceParameters),
    createNumberColumn("Affinity there", "value", formatDecimal),
    createNumberColumn("Elsewhere", "others", formatDecimal),
  ];
  const description = `Each ${view.by} against all the others, surest first.`;
  return [
    createHeading(view.time ? "What changed" : "What differs"),
    view.rowOrder && renderRowOrderNotice(view.rowOrder),
    view.changes.shifts &&
      renderChangeList(view, "shifts", "Shares that stepped up or down", "Surest first.", shiftColumns),
    renderChangeList(view, "shares", "Shares that stand out", description, shareColumns),
    view.k > 1 && [
      renderChangeList(view, "closer", "Topics that are closer than usual", description, affinityColumns),
      renderChangeList(
        view,
        "further",
        "Topics that are further apart than usual",
        description,
        affinityColumns,
      ),
    ],
  ];
}

function renderEmergingTopics(view, width) {
  const rows = view.topics.map((topic, b) => ({ ...topic, b }));
  const columns = [
    createTopicColumn(view),
    { name: "Words", getValue: (row) => row.words.slice(0, MAX_LISTED_WORDS).join(", ") },
    createNumberColumn("Share of the text", "share", formatPercent),
  ];
  return [
    renderTable("emerging", columns, rows),
    view.hasSlices &&
      renderFigure(
        `Each emerging topic's share of the text, by ${view.by}`,
        "Each has its own scale.",
        ...createShareSubplots(view, d3.range(view.k), width),
      ),
  ];
}

/** Return the comparison of new documents with a saved model's training documents, and the emerging topics. */
export function renderDrift(_selection, width) {
  const rows = reportData.drift;
  if (!rows) return [];
  const columns = [
    createTopicColumn(views.get("root")),
    createNumberColumn("Share when fitted", "fitted", formatPercent),
    createNumberColumn("Share now", "new", formatPercent),
    createIntervalColumn(formatPercentagePoints, "Change, in points (95%)"),
    SIGNIFICANCE_COLUMN,
    ...createCorroborationColumns(views.get("root"), ["fitted", "new"]),
    { name: "Words that rose", getValue: (row) => row.rising_words.join(", ") },
    { name: "Label words lost", getValue: (row) => row.lost_words.join(", ") },
  ];
  return [
    createHeading("Against the fitted documents"),
    renderAmbiguityNotice(rows),
    renderTable("drift", columns, rows, { rowLimit: rows.length }),
    createSubheading("Emerging topics"),
    views.has("new")
      ? renderEmergingTopics(views.get("new"), width)
      : createNote("Nothing that the topics leave unexplained is surely new."),
  ];
}

/** Return the column of the validation metric in `field`, with its interval. */
const createMetricColumn = (name, field) => ({
  name,
  getValue: (row) =>
    formatEstimate(
      { value: row[field], low: row[`${field}_low`], high: row[`${field}_high`] },
      formatDecimal,
    ),
  getSortKey: (row) => row[field],
  isNumeric: true,
});

function createCorrectedShareSubplots(view, width) {
  const topicIndices = reportData.validation.map((row) => row.b);
  const getCorrectedShare = (b, l) => reportData.corrected[topicIndices.indexOf(b)][l];
  if (view.hasSlices) return createShareSubplots(view, topicIndices, width, getCorrectedShare);
  const rows = topicIndices.map((b) => ({ ...view.createTopicRow(b), ...getCorrectedShare(b, 0) }));
  const options = { width, format: formatPercent, valueAxis: PERCENT_AXIS, onSelect: selectRowTopic };
  return [{ chart: plotDots(rows, options) }];
}

/** Return the agreement of the topics with a coded sample, and the shares corrected by that sample. */
export function renderValidation({ view }, width) {
  if (!reportData.validation || view.path !== "root") return [];
  const columns = [
    createTopicColumn(view),
    createNumberColumn("Documents coded", "coded", formatCount),
    createMetricColumn("Precision", "precision"),
    createMetricColumn("Recall", "recall"),
    createMetricColumn("F1", "f1"),
    createNumberColumn("F1 of a plain search", "search_f1", formatDecimal),
  ];
  return [
    createHeading("Checked by a coder"),
    createNote(
      "Precision: when the model finds the topic, how often does the coder agree? Recall: when the coder marks it, how often does the model find it? A document that is partly about the topic counts as partly found. F1 combines the two, and 1 is perfect.",
    ),
    renderTable("validation", columns, reportData.validation),
    renderFigure(
      "Corrected shares",
      "The part of the documents that the coder would mark. The intervals allow for the model's errors.",
      ...createCorrectedShareSubplots(view, width),
    ),
  ];
}
