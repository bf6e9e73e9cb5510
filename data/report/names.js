// Custom topic names: the rename form, and the CSV file that the command line's --names option reads.
import { views } from "data";
import { createElement, createInlineNote, preventOptionWrapping } from "dom";
import { downloadBlob } from "figure";
import { addNamesToHash, getSelectionState, setCustomName } from "selection";

const originalFindings = new Map(
  [...document.querySelectorAll("#findings span")].map((span) => [span, span.textContent]),
);

/** Return `[id, topic]` for each topic of each view. */
const listTopics = () =>
  [...views.values()].flatMap((view) => view.topics.map((topic, b) => [view.getId(b), topic]));
const listRenamedTopics = () => listTopics().filter(([, topic]) => topic.label !== topic.originalLabel);

/** Set each topic's label to its entry in `names`, a query string, or else to the model's label. */
export function applyCustomNames(names) {
  const namesById = new URLSearchParams(names);
  for (const [id, topic] of listTopics()) {
    topic.label = namesById.get(id) || topic.originalLabel;
    if (views.has(id)) views.get(id).title = `${id} ${topic.label}`;
  }
}

/** Update the findings, which are static HTML, with the current labels. Their links carry the names to a new tab. */
export function updateFindings() {
  const labels = new Map(views.get("root").topics.map((topic) => [topic.originalLabel, topic.label]));
  for (const [span, text] of originalFindings) {
    const renamedText = text.replace(/“([^“”]*)”/g, (_, label) => `“${labels.get(label) ?? label}”`);
    span.replaceChildren(...preventOptionWrapping(renamedText));
    const anchor = span.nextElementSibling;
    anchor?.setAttribute("href", addNamesToHash(anchor.getAttribute("href")));
    anchor?.setAttribute("aria-label", `Show: ${renamedText}`);
  }
}

/** Return `text` as a quoted CSV field, with an apostrophe in front if a spreadsheet would evaluate it. */
const escapeCsvField = (text) => `"${text.replace(/^(?=\s*[=+@-])/, "'").replaceAll('"', '""')}"`;

function downloadNames() {
  const rows = listRenamedTopics().map(([id, topic]) =>
    [id, topic.originalLabel, topic.label].map(escapeCsvField).join(","),
  );
  const csv = new Blob(["\ufefftopic,old_label,label\n", rows.join("\n"), "\n"], { type: "text/csv" });
  downloadBlob(csv, "names.csv");
}

export function renderRenameForm(view, b) {
  if (view.path === "new") return null;
  const topic = view.topics[b];
  const input = createElement("input", { id: "name", value: topic.label, autocomplete: "off" });
  const storeName = () => {
    const name = input.value.trim();
    setCustomName(view.getId(b), name === topic.originalLabel ? "" : name);
    applyCustomNames(getSelectionState().names);
  };
  const saveButton = createElement("button", { type: "button", id: "save-names" }, "Save the names");
  const hint = createInlineNote("Give that file to dedicom as --names, to have them in its tables.");
  saveButton.hidden = hint.hidden = listRenamedTopics().length === 0;
  input.oninput = () => {
    saveButton.hidden = hint.hidden = false;
  };
  input.onchange = storeName;
  saveButton.onclick = () => {
    storeName(); // On a touch screen the input can keep the focus, and then fires no change event.
    downloadNames();
  };
  const label = createElement("label", {}, "Rename ", input);
  return createElement("div", { class: "toolbar rename-form" }, label, saveButton, hint);
}
