// The selection state. It is stored in the URL hash, so that it survives history navigation, reloads and sharing.
import { views } from "data";
import { createElement } from "dom";

const parseHash = (hash = location.hash) => new URLSearchParams(hash.slice(1));

// Topic id to custom name. The URL holds a copy, but navigation never removes a name or restores an older one.
const customNames = new URLSearchParams();

/** Return `hash` with its `names` parameter set to the current custom names. */
export function addNamesToHash(hash) {
  const parameters = parseHash(hash);
  if (customNames.size) parameters.set("names", customNames);
  else parameters.delete("names");
  return `#${parameters}`;
}

/** Copy the custom names to the current history entry, and mark that entry as visited. */
function writeNamesToUrl() {
  history.replaceState({ visited: true }, "", location.href.split("#")[0] + addNamesToHash(location.hash));
}

function readNamesFromUrl() {
  for (const [id, name] of new URLSearchParams(parseHash().get("names") ?? "")) customNames.set(id, name);
}

/** Set the custom name of topic `id`. An empty `name` removes it. */
export function setCustomName(id, name) {
  if (name) customNames.set(id, name);
  else customNames.delete(id);
  writeNamesToUrl();
}

readNamesFromUrl();
writeNamesToUrl();
addEventListener("hashchange", () => {
  if (!history.state?.visited) readNamesFromUrl(); // A pasted URL can add names; Back and Forward cannot.
  writeNamesToUrl();
});

/**
 * Return the selected `view`, topic `b`, paired topic `c`, slice `l`, `referenceSlice` to compare `l` with, `word`,
 * and custom `names` as a query string. An unset or invalid index is -1, except that `b` defaults to 0.
 */
export function getSelectionState() {
  const parameters = parseHash();
  const view = views.get(parameters.get("node")) ?? views.get("root");
  const parseTopic = (name) => view.topics.findIndex((_, b) => `${b + 1}` === parameters.get(name));
  const parseSlice = (name) => (view.hasSlices ? view.slices.indexOf(parameters.get(name)) : -1);
  const isOther = [`${view.k + 1}`, "other"].includes(parameters.get("topic"));
  const b = isOther ? view.k : Math.max(0, parseTopic("topic"));
  const c = isOther || parseTopic("with") === b ? -1 : parseTopic("with");
  const l = parseSlice("slice");
  const referenceSlice = l < 0 || parseSlice("versus") === l ? -1 : parseSlice("versus");
  return { view, b, c, l, referenceSlice, word: parameters.get("word") ?? "", names: `${customNames}` };
}

/** Return the current hash with `updates` applied. An empty value removes a parameter; `word` is cleared by default. */
function buildHash(updates) {
  const parameters = parseHash();
  for (const [name, value] of Object.entries({ word: "", ...updates })) {
    if (value === "") parameters.delete(name);
    else parameters.set(name, value);
  }
  return `#${parameters}`;
}

export function updateSelection(updates) {
  location.hash = buildHash(updates);
}

export const getTopicParameters = (b) => ({ topic: b + 1, with: "" });
export const getPairParameters = (b, c) => ({ topic: b + 1, with: c + 1 });
export const getSliceParameters = (view, l) => ({ slice: view.slices[l] ?? "" });

export const selectTopic = (b) => updateSelection(getTopicParameters(b));
export const selectPair = (b, c) => updateSelection(getPairParameters(b, c));

/** Return an anchor that applies `updates` to the selection. */
export function createLink(updates, ...children) {
  const anchor = createElement("a", { href: buildHash(updates) }, ...children);
  anchor.dataset.updates = JSON.stringify(updates);
  return anchor;
}

/** Navigate to `anchor` by script. In a notebook's iframe, the default action would leave the page. */
export function followLink(anchor) {
  if (anchor.dataset.updates) updateSelection(JSON.parse(anchor.dataset.updates));
  else location.hash = addNamesToHash(anchor.getAttribute("href"));
}
