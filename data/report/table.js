// Tables with sorting, filtering and a row limit, and the column definitions that several of them share.
//
// A column has a `name` and `getValue(row)`. It may also have `format(value)` for numbers, `render(row)` for custom
// cell content, `getSortKey(row)` if it does not sort by its value, and `isNumeric` to align text as numbers.
import { createElement, createInlineNote } from "dom";
import { formatCount, formatInterval } from "format";

const DEFAULT_ROW_LIMIT = 10;
const MAX_PRINTED_ROWS = 300; // The maximum length of a list of changes.

const statesByTableName = new Map(); // Sort order and filter persist when a new selection rebuilds a table.
let isPrinting = false;

export function setTablePrintMode(isEnabled) {
  isPrinting = isEnabled;
}

export const createNumberColumn = (name, field, format) => ({ name, getValue: (row) => row[field], format });

export const createIntervalColumn = (format, name = "95% interval") => ({
  name,
  getValue: (row) => formatInterval(row, format),
  getSortKey: (row) => row.low,
  isNumeric: true,
});

const formatCell = (column, row) => (column.format ?? String)(column.getValue(row));
const getCellAttributes = (column) => (column.format || column.isNumeric ? { class: "number" } : {});

/** Compare two sort keys in the direction of `sign`. Null keys sort last in both directions. */
function compareSortKeys(first, second, sign) {
  if (first == null || second == null) return (first == null) - (second == null);
  if (typeof first === "number") return sign * (first - second);
  return sign * first.localeCompare(second, undefined, { numeric: true });
}

function filterAndSortRows(rows, columns, { filter, sortIndex, isDescending }) {
  const query = filter.toLowerCase();
  const containsQuery = (row) =>
    columns.some((column) => formatCell(column, row).toLowerCase().includes(query));
  const matchingRows = query ? rows.filter(containsQuery) : rows;
  if (sortIndex < 0) return matchingRows;
  const getSortKey = columns[sortIndex].getSortKey ?? columns[sortIndex].getValue;
  const sign = isDescending ? -1 : 1;
  return matchingRows.toSorted((first, second) =>
    compareSortKeys(getSortKey(first), getSortKey(second), sign),
  );
}

function renderRow(row, columns, isSelected) {
  const cells = columns.map((column) =>
    createElement("td", getCellAttributes(column), column.render?.(row) ?? formatCell(column, row)),
  );
  return createElement("tr", isSelected ? { class: "selected" } : {}, cells);
}

/** Return a table of `rows` with its toolbar. It shows `rowLimit` rows until it is expanded. */
export function renderTable(
  name,
  columns,
  rows,
  { rowLimit = DEFAULT_ROW_LIMIT, isSelected = () => false } = {},
) {
  if (!statesByTableName.has(name)) {
    statesByTableName.set(name, { sortIndex: -1, isDescending: false, filter: "", isExpanded: false });
  }
  const state = statesByTableName.get(name);
  const body = createElement("tbody");
  const rowCounter = createInlineNote();
  const expandButton = createElement("button", {
    type: "button",
    id: `${name}-all`,
    onclick: () => updateTable({ isExpanded: !state.isExpanded }),
  });
  const filterInput = createElement("input", {
    type: "search",
    id: `${name}-filter`,
    placeholder: "Filter",
    "aria-label": `Filter the table of ${name}`,
    value: state.filter,
    oninput: () => updateTable({ filter: filterInput.value }),
  });
  const headers = columns.map((column, index) => {
    const onclick = () => {
      const isDescending = state.sortIndex === index ? !state.isDescending : Boolean(column.format);
      updateTable({ sortIndex: index, isDescending });
    };
    const button = createElement("button", { type: "button", id: `${name}-${index}`, onclick }, column.name);
    return createElement("th", { scope: "col", ...getCellAttributes(column) }, button);
  });

  function updateTable(stateUpdates) {
    Object.assign(state, stateUpdates);
    const matchingRows = filterAndSortRows(rows, columns, state);
    const collapsedRowCount = isPrinting ? Math.max(rowLimit, MAX_PRINTED_ROWS) : rowLimit;
    const visibleRows = state.isExpanded ? matchingRows : matchingRows.slice(0, collapsedRowCount);
    body.replaceChildren();
    for (const row of visibleRows) body.append(renderRow(row, columns, isSelected(row)));
    const direction = state.isDescending ? "descending" : "ascending";
    for (const [index, header] of headers.entries()) {
      header.setAttribute("aria-sort", index === state.sortIndex ? direction : "none");
    }
    const isPartial = visibleRows.length < rows.length;
    rowCounter.textContent = isPartial
      ? `${formatCount(visibleRows.length)} of ${formatCount(rows.length)} rows`
      : "";
    expandButton.textContent = state.isExpanded ? "Show fewer" : "Show all";
    expandButton.hidden = matchingRows.length <= rowLimit;
  }

  updateTable({});
  const table = createElement(
    "table",
    {},
    createElement("thead", {}, createElement("tr", {}, headers)),
    body,
  );
  const scrollAttributes = {
    class: "table-scroll",
    tabindex: 0,
    role: "group",
    "aria-label": `The table of ${name}`,
  };
  return createElement(
    "div",
    { id: `${name}-table` },
    createElement("div", { class: "toolbar" }, filterInput, rowCounter, expandButton),
    createElement("div", scrollAttributes, table),
  );
}
