// The entry point. Renders the page for the current selection, and again after each change to it.
import { views } from "data";
import { createElement } from "dom";
import { applyCustomNames, updateFindings } from "names";
import { getWordParameters, renderPanel } from "panel";
import { renderRelations } from "relations";
import {
  renderChanges,
  renderComparison,
  renderDrift,
  renderTopics,
  renderTrends,
  renderValidation,
} from "sections";
import { followLink, getSelectionState, updateSelection } from "selection";
import { setTablePrintMode } from "table";
import { renderTree } from "tree";

const PRINT_WIDTH_PX = 680;
const PANEL_PADDING_PX = 28; // Includes the scroll bar.

// Element id to the section's render function and the fields of the selection that it depends on.
const SECTIONS = {
  panel: {
    render: (selection, width) => renderPanel(selection, width - PANEL_PADDING_PX),
    dependencies: ["b", "c", "l", "referenceSlice", "word"],
  },
  tree: { render: renderTree, dependencies: ["b"] },
  drift: { render: renderDrift, dependencies: [] },
  topics: { render: renderTopics, dependencies: ["b", "l"] },
  validation: { render: renderValidation, dependencies: [] },
  comparison: { render: renderComparison, dependencies: ["l", "referenceSlice"] },
  trends: { render: renderTrends, dependencies: [] },
  changes: { render: renderChanges, dependencies: [] },
  relations: { render: renderRelations, dependencies: ["l"] },
};

const cacheKeys = new Map(); // Element id to the serialized inputs of its last render.
let isPrinting = false;

const getElement = (id) => document.getElementById(id);

/** Store `inputs` for the element `id`, and return whether they differ from those of its last render. */
function updateCacheKey(id, inputs) {
  const key = JSON.stringify(inputs);
  const isStale = cacheKeys.get(id) !== key;
  cacheKeys.set(id, key);
  return isStale;
}

/** Set the `[value, label]` options and the selected value of the select element `id`. */
function updateDropdown(id, options, selectedValue) {
  const dropdown = getElement(id);
  if (updateCacheKey(id, options)) {
    dropdown.replaceChildren(...options.map(([value, label]) => new Option(label, value)));
  }
  dropdown.value = selectedValue;
}

function updateControls({ view, b, c, l, referenceSlice, word }) {
  const nodeOptions = [...views.values()].map(({ path, title }) => [path, title]);
  const topicOptions = view.topics.map((_, topic) => [topic + 1, view.getName(topic)]);
  const sliceOptions = view.slices.map((name) => [name, name]);
  updateDropdown("node", nodeOptions, view.path);
  updateDropdown("topic", [...topicOptions, ["other", "Other"]], view.getTopicParameter(b));
  updateDropdown("with", [["", "None"], ...topicOptions], c < 0 ? "" : c + 1);
  updateDropdown("slice", [["", "All"], ...sliceOptions], view.slices[l] ?? "");
  updateDropdown("versus", [["", "None"], ...sliceOptions], view.slices[referenceSlice] ?? "");
  getElement("word").value = word;
  getElement("slice-kind").textContent = view.by;
  getElement("node-label").hidden = views.size < 2;
  for (const label of document.querySelectorAll(".slice-control")) label.hidden = !view.hasSlices;
}

/** Replace the children of `container`. If one had the focus, move it to the equivalent new element. */
function replaceChildrenKeepingFocus(container, children) {
  const focusedElement = container.contains(document.activeElement) && document.activeElement;
  container.replaceChildren(...createElement("div", {}, children).childNodes);
  if (!focusedElement || focusedElement === container) return;
  const isEquivalentLink = (anchor) => anchor.dataset.updates === focusedElement.dataset.updates;
  const replacement =
    getElement(focusedElement.id) ?? [...container.querySelectorAll("a")].find(isEquivalentLink);
  (replacement ?? getElement("panel")).focus({ preventScroll: true });
}

/** Render the sections whose inputs have changed. */
function renderPage() {
  const selection = getSelectionState();
  applyCustomNames(selection.names);
  updateFindings();
  updateControls(selection);
  const screenWidths = { panel: getElement("panel").offsetWidth, main: getElement("topics").offsetWidth };
  for (const [id, { render, dependencies }] of Object.entries(SECTIONS)) {
    const width = isPrinting ? PRINT_WIDTH_PX : (screenWidths[id] ?? screenWidths.main);
    const dependencyValues = dependencies.map((field) => selection[field]);
    if (updateCacheKey(id, [selection.view.path, selection.names, isPrinting, width, dependencyValues])) {
      replaceChildrenKeepingFocus(getElement(id), render(selection, width));
    }
  }
  for (const chart of document.querySelectorAll("#trends [data-topic]")) {
    chart.parentNode.classList.toggle("selected", Number(chart.dataset.topic) === selection.b);
  }
  for (const container of document.querySelectorAll(".table-scroll")) {
    container.classList.toggle("overflowing", container.scrollWidth > container.clientWidth + 1);
  }
  const panelTitle = getElement("panel").querySelector("h2").textContent;
  getElement("live-status").textContent = `${panelTitle}, in ${selection.view.describeScope(selection.l)}`;
}

/** Scroll to the top of the panel. On a narrow screen it lies above the sections, and may be outside the viewport. */
function scrollToPanel() {
  const panel = getElement("panel");
  panel.scrollTop = 0;
  const { top, bottom } = panel.getBoundingClientRect();
  const isOutOfView = bottom < innerHeight / 2 || top > innerHeight / 2;
  const isFocusInControls = getElement("controls").contains(document.activeElement);
  if (isOutOfView && !isFocusInControls) getElement("columns").scrollIntoView();
}

/**
 * Render after the current click or key press ends. An input fires `change` on mousedown elsewhere, and a render at
 * that time would replace or move the click's target before mouseup.
 */
function renderAfterGesture() {
  const controller = new AbortController();
  const handleGestureEnd = () => {
    controller.abort();
    renderPage();
  };
  for (const type of ["click", "keyup"])
    addEventListener(type, handleGestureEnd, { signal: controller.signal });
}

function handleHashChange() {
  const previousKey = cacheKeys.get("comparison");
  renderPage();
  const hasNewComparison =
    cacheKeys.get("comparison") !== previousKey && getSelectionState().referenceSlice >= 0;
  if (hasNewComparison) getElement("comparison").scrollIntoView();
  else scrollToPanel();
}

/** Select `versus` as the reference slice. If no slice is selected, also select the first one that differs. */
function selectReferenceSlice(versus) {
  const { view, l } = getSelectionState();
  updateSelection({ versus, slice: view.slices[l] ?? view.slices.find((name) => name !== versus) });
}

function setPrintMode(isEnabled) {
  isPrinting = isEnabled;
  setTablePrintMode(isEnabled);
  renderPage();
}

function handleLinkClick(event) {
  const anchor = event.target.closest('a[href^="#"]');
  if (!anchor || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  followLink(anchor);
}

function addEventListeners() {
  for (const id of ["topic", "with", "slice"]) {
    getElement(id).onchange = ({ target }) => updateSelection({ [id]: target.value });
  }
  getElement("node").onchange = ({ target }) => updateSelection({ node: target.value, topic: "", with: "" });
  getElement("versus").onchange = ({ target }) => selectReferenceSlice(target.value);
  getElement("word").onchange = ({ target }) =>
    updateSelection(getWordParameters(getSelectionState().view, target.value.trim()));
  getElement("panel").onchange = renderAfterGesture;
  getElement("skip-link").onclick = () => document.querySelector("main").focus();
  addEventListener("hashchange", handleHashChange);
  addEventListener("beforeprint", () => setPrintMode(true));
  addEventListener("afterprint", () => setPrintMode(false));
  addEventListener("resize", renderPage);
  document.addEventListener("click", handleLinkClick);
}

if (views.get("root")?.k) {
  getElement("app").hidden = false;
  addEventListeners();
  renderPage();
}
document.body.dataset.ready = "";
