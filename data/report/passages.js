// Quoted passages for a topic, a pair of topics or a vocabulary term.
import { createElement, createNote, createSubheading, joinNodes } from "dom";
import { formatCount } from "format";
import { buildTermPattern, createHighlighter } from "search";

const MAX_PASSAGES_PER_TERM = 6;
const NO_QUOTES_MESSAGE = "This page holds no text of the documents.";

function renderQuotes(view, passageIndices, highlight) {
  return passageIndices.map((index) => {
    const [text, source] = view.quotes.passages[index];
    const body = createElement("span", { dir: "auto" }, highlight(text));
    return createElement("blockquote", {}, body, createElement("cite", {}, source));
  });
}

/**
 * Return the `cell` of passage indices for `key` in slice `l`, and its `scope`. If the slice has none, return the
 * pooled cell and a `fallbackNote`, in which `predicate` says what the missing passages would satisfy.
 */
function findQuoteCell(view, key, l, predicate) {
  const { cells, left_out: omittedCount, placed: hasSliceIndices } = view.quotes;
  const scope = view.describeScope(l);
  if (cells[`${key} ${l}`]) return { cell: cells[`${key} ${l}`], scope };
  const isExhaustive = hasSliceIndices && !omittedCount && !key.startsWith("pair");
  const message = isExhaustive
    ? `No passage of ${scope} ${predicate}.`
    : `The page quotes no passage of ${scope} that ${predicate}.`;
  return { cell: cells[`${key} -1`], scope: view.describeScope(-1), fallbackNote: createNote(message) };
}

function renderSamplingNote({ quotes }) {
  const omissions = quotes.left_out
    ? ` To keep it small, ${formatCount(quotes.left_out)} more were left out.`
    : "";
  const passageCount = formatCount(quotes.passages.length);
  return createNote(
    `The page holds a sample of ${passageCount} passages, cut to about ${quotes.length} characters.${omissions}`,
  );
}

const buildTopicPattern = (view, b, extraKeys = []) =>
  buildTermPattern([...(view.topics[b]?.keys ?? []), ...extraKeys], view.quotes.spellings);

export function renderTopicPassages(view, b, l) {
  if (!view.quotes) return createNote(NO_QUOTES_MESSAGE);
  const predicate = b < view.k ? "is about this topic" : "is all other";
  const { cell, scope, fallbackNote } = findQuoteCell(view, `topic ${b}`, l, predicate);
  const highlight = createHighlighter(buildTopicPattern(view, b));
  const renderGroup = (title, passageIndices) =>
    passageIndices && [
      createSubheading(`${title}, from ${scope}`),
      renderQuotes(view, passageIndices, highlight),
    ];
  return [
    fallbackNote,
    renderGroup("Typical passages", cell?.typical),
    renderGroup("Passages drawn at random", cell?.random),
    renderSamplingNote(view),
  ];
}

const renderWordPair = ([sourceWord, targetWord]) => [
  createElement("mark", {}, sourceWord),
  " + ",
  createElement("mark", { class: "secondary" }, targetWord),
];

export function renderPairPassages(view, b, c, l) {
  if (!view.quotes) return createNote(NO_QUOTES_MESSAGE);
  const [source, target] = view.normalizePair(b, c);
  const { cell, scope, fallbackNote } = findQuoteCell(
    view,
    `pair ${source} ${target}`,
    l,
    "joins these topics",
  );
  if (!cell) return [fallbackNote, renderSamplingNote(view)];
  const highlight = createHighlighter(
    buildTopicPattern(view, source, cell.keys[0]),
    buildTopicPattern(view, target, cell.keys[1]),
  );
  return [
    fallbackNote,
    createSubheading(`Where they meet, in ${scope}`),
    createElement("p", { id: "word-pairs" }, joinNodes(cell.words.map(renderWordPair), "; ")),
    renderQuotes(view, cell.typical, highlight),
    renderSamplingNote(view),
  ];
}

export function renderTermPassages(view, key, l) {
  if (!view.quotes) return [];
  const { passages, spellings } = view.quotes;
  const pattern = buildTermPattern([key], spellings);
  const regExp = new RegExp(pattern, "iu");
  const isMatch = ([text, , slice]) => (l < 0 || slice === l) && regExp.test(text);
  const matchingIndices = d3.range(passages.length).filter((index) => isMatch(passages[index]));
  const matchCount = formatCount(matchingIndices.length);
  return [
    createNote(`It is in ${matchCount} of the passages that this page quotes from ${view.describeScope(l)}.`),
    renderQuotes(view, matchingIndices.slice(0, MAX_PASSAGES_PER_TERM), createHighlighter(pattern)),
  ];
}
