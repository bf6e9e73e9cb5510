// The details panel for the selected term, topic or pair of topics.
import { PERCENT_AXIS, plotBars, plotBySlice, plotDots } from "charts";
import { reportData } from "data";
import {
  createElement,
  createHeading,
  createNote,
  createSubheading,
  createTopicLabel,
  joinNodes,
  preventOptionWrapping,
} from "dom";
import { renderFigure } from "figure";
import { capitalize, formatCount, formatDecimal, formatEstimate, formatPercent } from "format";
import { renderRenameForm } from "names";
import { renderPairPassages, renderTermPassages, renderTopicPassages } from "passages";
import { compareLowerBounds } from "relations";
import { explainMissingTerm, searchVocabulary } from "search";
import {
  createLink,
  getSliceParameters,
  getTopicParameters,
  selectPair,
  selectTopic,
  updateSelection,
} from "selection";

const MAX_RELATED_TOPICS = 8;
const STABILITY_WARNING_THRESHOLD = 0.5;
const OTHER_SHARE_ADVICE = [
  "If these words and passages are about many things, nothing is wrong: topics often explain only half of a corpus.",
  "If one subject keeps coming up, fit again with its words as seeds (--seeds), or with more topics (-k).",
  "If they are signatures or notices, name their words as stop words (--stop-words).",
];

/** Return a figure of `getEstimate(l)` for each slice `l`, or null if the view has only one slice. */
function renderSliceFigure({ view, l }, title, getEstimate, options) {
  if (!view.hasSlices) return null;
  const onSelect = (row) => updateSelection(getSliceParameters(view, row.l));
  const chart = plotBySlice(view, getEstimate, { ...options, selectedSlice: l, onSelect });
  return renderFigure(title, `By ${view.by}, ${view.describeSliceRange()}.`, { chart });
}

/** Return the sentence that gives the document frequency of the term at `termIndex`. */
function describeDocumentFrequency(view, termIndex) {
  const { frequencies, documents, exact } = view.vocabulary;
  const frequency = `${exact ? "" : "at least "}${formatCount(frequencies[termIndex])}`;
  const total = formatCount(documents);
  const scope = documents === view.documents ? `${total} documents` : `the ${total} documents searched`;
  const branch = view.branch ? ` in ${view.describeScope(-1)}` : "";
  return `With its other forms, alone or in a phrase, it is in ${frequency} of ${scope}${branch}.`;
}

/** Return the URL parameters that select `word` and the topic with the largest share of its passages. */
export function getWordParameters(view, word) {
  const { termIndex } = searchVocabulary(view, word);
  const dominantTopic = view.vocabulary.topics[termIndex]?.find(([b]) => b < view.k);
  return { word, with: "", ...(dominantTopic && { topic: dominantTopic[0] + 1 }) };
}

function renderTermLinks(view, label, termIndices) {
  if (!termIndices.length) return null;
  const terms = termIndices.map((index) => view.vocabulary.words[index]);
  const links = terms.map((term) => createLink(getWordParameters(view, term), term));
  return createElement("p", {}, label, joinNodes(links));
}

function renderTermDetails({ view, l, word }, width) {
  const { termIndex, suggestedIndices } = searchVocabulary(view, word);
  if (termIndex < 0) {
    return [
      createHeading(`“${word}” is not among this page's words`),
      createNote(explainMissingTerm(word)),
      renderTermLinks(view, "Try: ", suggestedIndices),
    ];
  }
  const { words, keys, topics, near, exact } = view.vocabulary;
  const term = words[termIndex];
  const rows = topics[termIndex].map(([b, percent]) => ({ ...view.createTopicRow(b), value: percent / 100 }));
  const format = (value) => `${Math.round(100 * value)}%`;
  const valueAxis = { ...PERCENT_AXIS, domain: [0, 1] };
  const chart =
    rows.length > 0 && plotBars(rows, { width, format, valueAxis, onSelect: (row) => selectTopic(row.b) });
  const topicLinks = rows.map((row) => [
    createLink(getTopicParameters(row.b), row.name),
    ` (${format(row.value)})`,
  ]);
  return [
    createHeading(`“${term}”`),
    createElement(
      "p",
      { id: "term-summary" },
      `${describeDocumentFrequency(view, termIndex)} `,
      rows.length > 0 && "Its passages are about: ",
      joinNodes(topicLinks, "; "),
    ),
    !exact && createNote("This page was made without the texts, which an exact count needs."),
    chart &&
      renderFigure(`What passages with “${term}” are about`, `In ${view.describeScope(-1)}.`, { chart }),
    renderTermLinks(view, "Used like: ", near[termIndex] ?? []),
    renderTermLinks(view, "Also: ", suggestedIndices),
    renderTermPassages(view, keys[termIndex], l),
  ];
}

function renderPairDetails(selection, width) {
  const { view, b, c, l } = selection;
  const createTopicLink = (topic) => createLink(getTopicParameters(topic), createTopicLabel(view, topic));
  const getAffinity = (slice) => view.getAffinity(b, c, slice);
  const affinity = formatEstimate(getAffinity(l), formatDecimal);
  const summary = `Affinity in ${view.describeScope(l)}: ${affinity}. Unrelated topics are near 1.`;
  const options = { width, colour: "#2166ac", format: formatDecimal, referenceValue: 1 };
  return [
    createHeading(createTopicLink(b), view.directed ? " then " : " with ", createTopicLink(c)),
    createElement("p", { id: "affinity" }, summary),
    renderSliceFigure(selection, `Affinity of ${view.getPairName(b, c)}`, getAffinity, options),
    renderPairPassages(view, b, c, l),
  ];
}

function renderRelatedTopics({ view, b, l }, width) {
  const rows = d3
    .range(view.k)
    .filter((c) => c !== b)
    .map((c) => ({ ...view.createTopicRow(c), ...view.getAffinity(b, c, l) }))
    .sort(compareLowerBounds)
    .slice(0, MAX_RELATED_TOPICS);
  if (rows.every((row) => row.value == null)) return null;
  const onSelect = (row) => selectPair(b, row.b);
  const chart = plotDots(rows, { width, format: formatDecimal, referenceValue: 1, onSelect });
  const title = `Topics ${view.directed ? "that follow" : "closest to"} ${view.getName(b)}`;
  return renderFigure(title, `Affinity in ${view.describeScope(l)}. Unrelated topics are near 1.`, { chart });
}

function renderShareSummary({ view, b, l, referenceSlice }) {
  const slices = referenceSlice < 0 ? [l] : [l, referenceSlice];
  const clauses = slices.map(
    (slice) =>
      `${formatEstimate(view.getShare(b, slice), formatPercent)} of the text in ${view.describeScope(slice)}`,
  );
  return createElement("p", { id: "share" }, `${capitalize(clauses.join(", and "))}.`);
}

function renderShareFigure(selection, title, width) {
  const { view, b } = selection;
  const options = { width, colour: view.getColour(b), format: formatPercent, valueAxis: PERCENT_AXIS };
  return renderSliceFigure(selection, title, (l) => view.getShare(b, l), options);
}

/** Return the details of "other", the text that no topic explains. */
function renderOtherDetails(selection, width) {
  const { view, b, l } = selection;
  const sliceWords = view.quotes?.other[l];
  const links = (sliceWords ?? view.vocabulary.other).map((word) => createLink({ word }, word));
  const scope = view.describeScope(sliceWords ? l : -1);
  return [
    createHeading(createTopicLabel(view, b), ": what fits no topic"),
    renderShareSummary(selection),
    renderShareFigure(selection, "Share of other", width),
    createElement("p", { id: "other-words" }, `Its commonest words in ${scope}: `, joinNodes(links)),
    createSubheading("What to do"),
    OTHER_SHARE_ADVICE.map((advice) => createElement("p", {}, preventOptionWrapping(advice))),
    renderTopicPassages(view, b, l),
  ];
}

function describeTopicSize(view, b) {
  const { sizes } = reportData;
  if (sizes) {
    const size = sizes[view.getId(b)];
    const percent = formatPercent(size / sizes.root);
    return `${formatCount(size)} of the tree's ${formatCount(sizes.root)} documents (${percent}) are placed under it.`;
  }
  const scope = view.time ? "Over the whole period" : "In all";
  const documentCount = formatCount(view.topics[b].documents);
  return `${scope}, it is the main topic of ${documentCount} of the ${formatCount(view.documents)} documents.`;
}

function describeStability(stability) {
  if (stability == null) return "Its stability was not measured.";
  const warning =
    stability < STABILITY_WARNING_THRESHOLD ? ", so another sample might well give another topic" : "";
  return `Its stability is ${formatDecimal(stability)}${warning}.`;
}

function renderTopWords(view, b, width) {
  const { words, weights } = view.topics[b];
  if (!words.length) return null;
  const rows = words.map((name, index) => ({ name, value: weights[index] }));
  const onSelect = (row) => updateSelection({ word: row.name });
  const chart = plotBars(rows, { width, colour: view.getColour(b), format: formatDecimal, onSelect });
  return renderFigure(`Words of ${view.getName(b)}`, `By weight, in ${view.describeScope(-1)}.`, { chart });
}

function renderTopicDetails(selection, width) {
  const { view, b, l, referenceSlice } = selection;
  return [
    createHeading(createTopicLabel(view, b)),
    renderRenameForm(view, b),
    renderShareSummary(selection),
    createNote(`${describeTopicSize(view, b)} ${describeStability(view.topics[b].stability)}`),
    renderShareFigure(selection, `Share of ${view.getName(b)}`, width),
    l >= 0 && renderTopicPassages(view, b, l),
    renderTopWords(view, b, width),
    renderRelatedTopics(selection, width),
    l < 0 && renderTopicPassages(view, b, l),
    referenceSlice >= 0 && view.quotes && renderTopicPassages(view, b, referenceSlice),
  ];
}

export function renderPanel(selection, width) {
  const { view, b, c, word } = selection;
  const termDetails = word && renderTermDetails(selection, width);
  if (b === view.k) return [termDetails, renderOtherDetails(selection, width)];
  if (c >= 0) return [termDetails, renderPairDetails(selection, width)];
  return [termDetails, renderTopicDetails(selection, width)];
}
