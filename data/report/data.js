// Access to the JSON that Python embeds in the page. All statistics are precomputed; this module only indexes them.
//
// As in the paper, `k` is the number of topics, `b` and `c` are zero-based topic indices, and `l` is a slice index.
// The topic index `k` denotes "other", and the slice index -1 denotes all slices pooled.

const OTHER_COLOUR = "#555555";

/** Return the value of the base64-encoded, gzipped JSON in the element `elementId`. */
async function decodeEmbeddedJson(elementId) {
  const binary = atob(document.getElementById(elementId).textContent);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export const [reportData, quotesByPath] = await Promise.all(["data", "quotes"].map(decodeEmbeddedJson));

const negate = (value) => (value == null ? null : -value);

/** The topics and statistics of one model: the root, a branch of a tree, or the emerging topics. */
class ModelView {
  constructor(path, fields) {
    Object.assign(this, fields);
    this.path = path;
    this.k = this.topics.length;
    this.hasSlices = this.slices.length > 1;
    this.quotes = quotesByPath[path];
    for (const topic of this.topics) topic.originalLabel = topic.label;
    this.pairIndices = new Map(this.pairs.map(([b, c], index) => [b * this.k + c, index]));
  }

  /** Return the displayed id of topic `b`, such as "2", or "1.2" in a branch. */
  getId(b) {
    return this.path === "root" ? `${b + 1}` : `${this.path}.${b + 1}`;
  }

  getName(b) {
    return b < this.k ? `${this.getId(b)} ${this.topics[b].label}` : "Other";
  }

  getColour(b) {
    return this.topics[b]?.colour ?? OTHER_COLOUR;
  }

  /** Return the fields that identify topic `b` in a row of a chart or table. */
  createTopicRow(b) {
    return { b, name: this.getName(b), colour: this.getColour(b) };
  }

  /** Return a noun phrase for the documents of slice `l`, such as "rating 4" or "all documents". */
  describeScope(l) {
    const isPooled = l < 0 || !this.hasSlices;
    if (this.branch) return `branch ${this.path}${isPooled ? "" : `, ${this.sliceNames[l]}`}`;
    return isPooled ? "all documents" : this.sliceNames[l];
  }

  /** Return the first and last period, or the pooled scope if the slices are not periods. */
  describeSliceRange() {
    return this.time ? `${this.slices[0]} to ${this.slices.at(-1)}` : this.describeScope(-1);
  }

  /** Return the value of the URL parameter `topic` that selects topic `b`. */
  getTopicParameter(b) {
    return b < this.k ? `${b + 1}` : "other";
  }

  getShare(b, l) {
    if (l < 0) return { value: this.topics[b]?.share ?? this.other };
    const [value, low, high] = this.trends.map((values) => values[l * (this.k + 1) + b]);
    return { value, low, high };
  }

  /** Return the pair in its stored order, which is ascending unless the model is directed. */
  normalizePair(b, c) {
    return this.directed || b < c ? [b, c] : [c, b];
  }

  getPairName(b, c) {
    return `${this.getName(b)} ${this.directed ? "then" : "with"} ${this.getName(c)}`;
  }

  /** Return the affinity of a pair in slice `l`. It is stored in hundredths, and is negative if missing. */
  getAffinity(b, c, l) {
    const [source, target] = this.normalizePair(b, c);
    const index = (l + 1) * this.pairs.length + this.pairIndices.get(source * this.k + target);
    const [value, low, high] = this.relations.map((values) =>
      values[index] < 0 ? null : values[index] / 100,
    );
    return { value, low, high };
  }

  /** Return topic `b`'s share in `firstSlice` minus that in `secondSlice`, or null if the page stores no tests. */
  getDifference(b, firstSlice, secondSlice) {
    if (!this.comparisons) return null;
    const lowerSlice = Math.min(firstSlice, secondSlice);
    const index = (Math.abs(firstSlice - secondSlice) - 1) * (this.k + 1) + b;
    const [value, low, high, q, ambiguous] = this.comparisons[lowerSlice].map((values) => values[index]);
    return firstSlice < secondSlice
      ? { value, low, high, q, ambiguous }
      : { value: negate(value), low: negate(high), high: negate(low), q, ambiguous };
  }

  /** Return the rates of topic `b`'s label terms in two slices, and the terms that carry the shares' difference. */
  getCorroboration(b, firstSlice, secondSlice) {
    if (b === this.k) return {};
    const { rates, carriers } = this.corroboration;
    const index = (Math.abs(firstSlice - secondSlice) - 1) * this.k + b;
    const bitmask = carriers[Math.min(firstSlice, secondSlice)]?.[index] ?? -1;
    return {
      first_rate: rates[firstSlice * this.k + b],
      second_rate: rates[secondSlice * this.k + b],
      corroborated: bitmask < 0 ? null : bitmask > 0,
      carried_by: this.topics[b].terms.filter((_, position) => (bitmask >> position) & 1).join(", "),
    };
  }
}

export const views = new Map(
  Object.entries(reportData.views).map(([path, fields]) => [path, new ModelView(path, fields)]),
);
