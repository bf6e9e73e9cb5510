// Vocabulary lookup for the search box, and highlighting of vocabulary terms in passages.
import { createElement } from "dom";

const TOKEN_PATTERN = /\b[a-z]{1,2}&[a-z]{1,2}\b|[\p{L}\p{N}][\p{L}\p{M}\p{N}_]*(?:-\d+\b|\+\+|#)?/gu;
const UNSPACED_SCRIPT_PATTERN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const NEVER_MATCH_PATTERN = "(?!)";
const MAX_SUFFIX_LENGTH = 4; // Characters by which a suggested term may differ from the end of the query.
const MIN_PREFIX_LENGTH = 4;
const MAX_SUGGESTIONS = 8;
const MATCH_SCORES = { none: 0, inflected: 1, normalized: 2, exact: 3 };

const tokenize = (text) => text.normalize("NFKC").toLowerCase().match(TOKEN_PATTERN) ?? [];

/** Return the tokens of `text`, joined by spaces, without hyphens or diacritics. */
const normalizeTerm = (text) =>
  tokenize(text).join(" ").replaceAll("-", "").normalize("NFD").replace(/\p{M}/gu, "");

const listPluralForms = (token) => [`${token}s`, `${token}es`, token.replace(/y$/, "ies")];

/** Return whether `queryToken` is `termToken`, its singular or plural, or one of the `spellings` of its `key`. */
function isInflectedForm(queryToken, termToken, key, spellings) {
  return (
    queryToken === termToken ||
    (Object.hasOwn(spellings, key) && spellings[key].map(normalizeTerm).includes(queryToken)) ||
    listPluralForms(termToken).includes(queryToken) ||
    listPluralForms(queryToken).includes(termToken)
  );
}

/** Return the index of the vocabulary term that best matches `query`, or -1, and the indices of similar terms. */
export function searchVocabulary({ vocabulary, quotes }, query) {
  vocabulary.normalizedTerms ??= vocabulary.words.map(normalizeTerm);
  const normalizedQuery = normalizeTerm(query);
  if (!normalizedQuery) return { termIndex: -1, suggestedIndices: [] };
  const exactQuery = tokenize(query).join(" ");
  const queryTokens = normalizedQuery.split(" ");
  const spellings = quotes?.spellings ?? {};

  const scores = vocabulary.normalizedTerms.map((term, index) => {
    if (vocabulary.words[index] === exactQuery) return MATCH_SCORES.exact;
    if (term === normalizedQuery) return MATCH_SCORES.normalized;
    const keys = vocabulary.keys[index].split(" ");
    const termTokens = term.split(" ");
    const isInflected =
      termTokens.length === queryTokens.length &&
      queryTokens.every((token, i) => isInflectedForm(token, termTokens[i], keys[i], spellings));
    return isInflected ? MATCH_SCORES.inflected : MATCH_SCORES.none;
  });
  const termIndex = d3.max(scores) ? d3.maxIndex(scores) : -1;

  const stem = normalizedQuery.slice(
    0,
    Math.max(MIN_PREFIX_LENGTH, normalizedQuery.length - MAX_SUFFIX_LENGTH),
  );
  const prefix = termIndex < 0 && queryTokens.length < 2 ? stem : normalizedQuery;
  const isSimilar = (term) =>
    ` ${term}`.includes(` ${prefix}`) || (termIndex < 0 && queryTokens.includes(term));
  const suggestedIndices = d3
    .range(scores.length)
    .filter((index) => index !== termIndex && isSimilar(vocabulary.normalizedTerms[index]))
    .slice(0, MAX_SUGGESTIONS);
  return { termIndex, suggestedIndices };
}

/** Return the likely reason that `query` is not in the page's vocabulary. */
export function explainMissingTerm(query) {
  const tokens = tokenize(query);
  if (tokens.every((token) => /^(?:.|[\d.,]+)$/u.test(token)))
    return "Single letters, as in “U.S.”, and numbers are not counted.";
  if (tokens.length > 1) return "Only common fixed phrases are counted as one. Look up its words one by one.";
  return "It may be listed in another form, be too common, such as “the”, or be in fewer than five documents.";
}

const escapeRegExp = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** Return the source of a regular expression that matches the terms with these `keys`, in any of their `spellings`. */
export function buildTermPattern(keys, spellings) {
  const buildTokenPattern = (tokenKey) => {
    const forms = Object.hasOwn(spellings, tokenKey) ? spellings[tokenKey] : [tokenKey];
    return `(?:${forms.map(escapeRegExp).join("|")})`;
  };
  const alternatives = keys
    .toSorted((first, second) => second.length - first.length)
    .map((key) => {
      const pattern = key.split(" ").map(buildTokenPattern).join("[\\s-]*");
      return UNSPACED_SCRIPT_PATTERN.test(key) ? pattern : `(?<![\\p{L}\\p{N}])${pattern}(?![\\p{L}\\p{N}])`;
    });
  return alternatives.join("|") || NEVER_MATCH_PATTERN;
}

/** Return a function that converts a text to nodes, with the matches of each pattern highlighted in its own style. */
export function createHighlighter(primaryPattern, secondaryPattern = NEVER_MATCH_PATTERN) {
  // The lookarounds skip masks such as "[e-mail]".
  const regExp = new RegExp(`(?<!\\[)(?:(${primaryPattern})|(${secondaryPattern}))(?!\\])`, "giu");
  return (text) => {
    const nodes = [];
    let offset = 0;
    for (const match of text.matchAll(regExp)) {
      const mark = createElement("mark", match[1] ? {} : { class: "secondary" }, match[0]);
      nodes.push(text.slice(offset, match.index), mark);
      offset = match.index + match[0].length;
    }
    return [...nodes, text.slice(offset)];
  };
}
