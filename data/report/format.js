// Formatting of numbers, confidence intervals and test results as strings.

export const SIGNIFICANCE_LEVEL = 0.05;

export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** Wrap `format` so that it prints null as "no data" and uses a typographic minus sign. */
const createNumberFormatter = (format) => (value) =>
  value == null ? "no data" : format(value).replace("-", "−");

export const formatPercent = createNumberFormatter((value) => `${(100 * value).toFixed(1)}%`);
export const formatPercentagePoints = createNumberFormatter(
  (value) => `${value > 0 ? "+" : ""}${(100 * value).toFixed(1)}`,
);
export const formatDecimal = createNumberFormatter((value) => value.toFixed(2));
export const formatRate = createNumberFormatter((value) => value.toFixed(value < 10 ? 2 : 1));
export const formatCount = createNumberFormatter((value) => value.toLocaleString("en"));

export const formatInterval = ({ low, high }, format) =>
  low == null ? "not tested" : `${format(low)} to ${format(high)}`;

/** Return the value with its interval. An undefined `low` omits the interval; a null one means "not tested". */
export function formatEstimate(estimate, format) {
  return estimate.value == null || estimate.low === undefined
    ? format(estimate.value)
    : `${format(estimate.value)} (${formatInterval(estimate, format)})`;
}

/** Return the result of a test with q-value `q`, in the wording that the page's footer defines. */
export function formatSignificance({ q, low, high, ambiguous }) {
  if (ambiguous) return "ambiguous: depends on row order";
  if (q == null) return "not tested";
  if (q < SIGNIFICANCE_LEVEL) return "clear";
  return low > 0 || high < 0 ? "could be chance, among so many topics" : "could be chance";
}
