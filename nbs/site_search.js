// Ranked word search for the site's search box.
//
// Quarto searches with Fuse, which matches the whole query as one substring: "window size" then finds nothing unless a
// page has that phrase. SearchIndex has the two methods that Quarto calls, and ranks the sections by BM25.
const STOP_WORDS = new Set(
  "a an and are can do does for from how i in is it me my of on or should the to what when which why with".split(
    " ",
  ),
);
const BM25_K1 = 1.2;
const BM25_B = 0.5;
const HEADING_WEIGHT = 2; // Of a term in the heading, relative to its saturated frequency in the text.
const EXACT_HEADING_WEIGHT = 2; // Of a section whose heading is the whole query.
const PAGE_TITLE_WEIGHT = 0.5;
const PREFIX_MATCH_WEIGHT = 0.5; // A word of the query may be incomplete or abbreviated.
const MIN_PREFIX_LENGTH = 3; // The last word, which is still being typed, has no minimum.
const PHRASE_WEIGHT = 2; // Of a section that has all terms of a multi-word query in sequence.
const WEIGHTS_BY_SIDEBAR_SECTION = { Guides: 1.5, Reference: 1.5, Benchmarks: 0.7, Internals: 0.4 };
const SNIPPET_LENGTH = 200;

/** Remove a common English suffix, so that "cite", "cited" and "citations" are one term. */
const stemWord = (word) =>
  word.replace(/(?<=\w{2})ies$/, "y").replace(/(?<=\w{3})(?:ations?|ings?|e[ds]?|(?<!s)s)$/, "");

/** Return the stems of `text` without stop words. Identifiers are split at dots and underscores. */
function extractTerms(text) {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !STOP_WORDS.has(word)).map(stemWord);
}

/** Return the part of `text` that starts just before the first word with one of `terms` as its prefix. */
function extractSnippet(text, terms) {
  const matchIndex = text.search(new RegExp(`\\b(?:${terms.join("|")})`, "i"));
  const start = text.lastIndexOf(" ", matchIndex - SNIPPET_LENGTH / 5) + 1;
  const end = text.indexOf(" ", start + SNIPPET_LENGTH);
  return end < 0 ? text.slice(start) : text.slice(start, end);
}

/** Return the weight of the innermost sidebar section in `crumbs` that has one. Pages for users rank higher. */
function getPageWeight(crumbs) {
  const weights = crumbs.slice(0, -1).map((crumb) => WEIGHTS_BY_SIDEBAR_SECTION[crumb.split(" ")[0]]);
  return weights.findLast(Boolean) ?? 1;
}

class SearchIndex {
  #sections = [];
  #sectionsByTerm = new Map();
  #totalLength = 0;

  /** Index an `entry` of search.json. */
  add(entry) {
    const textTerms = extractTerms(entry.text);
    const section = {
      entry,
      headingTerms: extractTerms(entry.section || entry.title),
      titleTerms: extractTerms(entry.title),
      joinedTerms: ` ${textTerms.join(" ")} `,
      pageWeight: getPageWeight(entry.crumbs),
      termCounts: new Map(),
      length: textTerms.length,
    };
    for (const term of textTerms) section.termCounts.set(term, (section.termCounts.get(term) ?? 0) + 1);
    for (const term of new Set([...textTerms, ...section.headingTerms, ...section.titleTerms])) {
      if (!this.#sectionsByTerm.has(term)) this.#sectionsByTerm.set(term, []);
      this.#sectionsByTerm.get(term).push(section);
    }
    this.#sections.push(section);
    this.#totalLength += section.length;
  }

  /** Return the weight of `term` in `section`, before the inverse document frequency. */
  #computeTermWeight(term, section) {
    const count = section.termCounts.get(term) ?? 0;
    const relativeLength = (section.length * this.#sections.length) / this.#totalLength;
    return (
      count / (count + BM25_K1 * (1 - BM25_B + BM25_B * relativeLength)) +
      (section.headingTerms.includes(term) ? HEADING_WEIGHT / Math.sqrt(section.headingTerms.length) : 0) +
      (section.titleTerms.includes(term) ? PAGE_TITLE_WEIGHT : 0)
    );
  }

  /** Return the indexed terms that `prefix`, which may be an incomplete word, can stand for. */
  #findCompletions(prefix) {
    const terms = [...this.#sectionsByTerm.keys()];
    const completions = terms.filter((term) => term.startsWith(prefix));
    if (completions.length) return completions;
    // A prefix such as "citat" ends inside a suffix that stemming removed.
    return terms.filter((term) => prefix.startsWith(term) && `${term}ation`.startsWith(prefix));
  }

  /** Return the score of each section that contains `queryTerm`, or with `isPrefix` one of its completions. */
  #scoreTerm(queryTerm, isPrefix) {
    const weights = new Map();
    const terms = isPrefix ? this.#findCompletions(queryTerm) : [queryTerm];
    for (const term of terms) {
      for (const section of this.#sectionsByTerm.get(term) ?? []) {
        const weight =
          this.#computeTermWeight(term, section) * (term === queryTerm ? 1 : PREFIX_MATCH_WEIGHT);
        weights.set(section, Math.max(weight, weights.get(section) ?? 0));
      }
    }
    const inverseFrequency = Math.log(1 + this.#sections.length / weights.size);
    return new Map([...weights].map(([section, weight]) => [section, weight * inverseFrequency]));
  }

  /** Return at most `limit` results for `query`, best first. A section need not contain every word. */
  search(query, { limit }) {
    const terms = extractTerms(query);
    const phrase = terms.join(" ");
    const scoresByTerm = terms.map((term, index) =>
      this.#scoreTerm(term, index === terms.length - 1 || term.length >= MIN_PREFIX_LENGTH),
    );
    const candidates = new Set(scoresByTerm.flatMap((scores) => [...scores.keys()]));
    const results = [...candidates].map((section) => {
      const termScores = scoresByTerm.map((scores) => scores.get(section)).filter(Boolean);
      const coverage = termScores.length / terms.length;
      const headingWeight = section.headingTerms.join(" ") === phrase ? EXACT_HEADING_WEIGHT : 1;
      const phraseWeight =
        terms.length > 1 && section.joinedTerms.includes(` ${phrase} `) ? PHRASE_WEIGHT : 1;
      const score =
        termScores.reduce((sum, termScore) => sum + termScore) *
        coverage *
        Math.max(headingWeight, phraseWeight) *
        section.pageWeight;
      return { entry: section.entry, score };
    });
    return results
      .sort((first, second) => second.score - first.score)
      .slice(0, limit)
      .map(({ entry }) => ({ item: { ...entry, text: extractSnippet(entry.text, terms) } }));
  }
}

globalThis.Fuse = SearchIndex;
