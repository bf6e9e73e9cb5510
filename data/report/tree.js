// The topic hierarchy, and the selection of the number of topics at each node.
import { PLOT_STYLE } from "charts";
import { reportData, views } from "data";
import { createElement, createHeading, createInlineNote, createNote, createTopicLabel } from "dom";
import { renderFigure } from "figure";
import { formatCount } from "format";
import { createLink, getTopicParameters } from "selection";

/** Return a nested list of the topics of `view` and their descendants. */
function renderSubtree(view, selection) {
  const items = view.topics.map((_, b) => {
    const path = view.getId(b);
    const isSelected = view === selection.view && b === selection.b;
    const link = createLink({ node: view.path, ...getTopicParameters(b) }, createTopicLabel(view, b));
    return createElement(
      "li",
      {},
      createElement("span", isSelected ? { class: "selected" } : {}, link),
      createInlineNote(` ${formatCount(reportData.sizes[path])} documents`),
      views.has(path) && renderSubtree(views.get(path), selection),
    );
  });
  return createElement("ul", { class: "subtree" }, items);
}

/** Return a figure of the criterion's score for each candidate number of topics in `choice`. */
function renderScoreCurve(choice, nodeName, width) {
  const rows = choice.ks.map((k, index) => ({ k, score: choice.scores[index] }));
  const selectedRows = rows.filter((row) => row.k === choice.k);
  const chart = Plot.plot({
    width,
    height: 190,
    marginBottom: 36,
    style: PLOT_STYLE,
    x: { label: "number of topics", ticks: choice.ks, tickFormat: "d", inset: 10 },
    y: { label: "score", grid: true, inset: 10 },
    marks: [
      Plot.ruleY(choice.reason ? [choice.bar] : [], { stroke: "#b2182b", strokeDasharray: "4 3" }),
      Plot.line(rows, { x: "k", y: "score", stroke: "#2166ac", marker: "dot" }),
      Plot.dot(selectedRows, { x: "k", y: "score", r: 7, stroke: "#222" }),
    ],
  });
  const thresholdLegend = choice.reason ? " The dashed line is the score to reach." : "";
  const subtitle = `By ${reportData.criterion}. The ring is the choice.${thresholdLegend}`;
  return renderFigure(`Scores in ${nodeName}`, subtitle, { chart });
}

/** Return the reason for the number of topics at the node `path`, if one was selected there. */
function renderTopicCountReason(path, nodeName, width) {
  const choice = reportData.choices[path];
  if (!choice) return [];
  const fixedCountNote = !choice.ks.length && !choice.note && "That number was given, not searched for.";
  return [
    createHeading(choice.k > 1 ? `Why ${nodeName} has ${choice.k} topics` : `Why ${nodeName} is not divided`),
    createElement("p", { class: "reason" }, fixedCountNote, choice.reason, " ", choice.note),
    choice.ks.length > 0 && renderScoreCurve(choice, nodeName, width),
  ];
}

export function renderTree(selection, width) {
  if (!reportData.choices) return [];
  const { view, b } = selection;
  return [
    createHeading("The tree"),
    createNote("Each document is placed under its nearest topic. A share is of the text in its own branch."),
    renderSubtree(views.get("root"), selection),
    renderTopicCountReason(view.path, view.path === "root" ? "the whole" : view.title, width),
    renderTopicCountReason(view.getId(b), view.getName(b), width),
  ];
}
