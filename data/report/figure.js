// Captioned figures of one or more charts, and their export as SVG or PNG.
import { reportData } from "data";
import { createElement, createInlineNote } from "dom";

const MARGIN_PX = 10;
const LINE_HEIGHT_PX = 20;
const MEAN_CHARACTER_WIDTH_PX = 7;
const PNG_PIXEL_RATIO = 3;
const MAX_FILE_STEM_LENGTH = 80;

/** Return the lines of `text`, wrapped to about `width` pixels. */
function wrapText(text, width) {
  const maxLength = Math.floor(width / MEAN_CHARACTER_WIDTH_PX);
  return text.match(new RegExp(`\\S.{0,${maxLength}}(?=\\s|$)|\\S{1,${maxLength}}`, "gu")) ?? [];
}

/** Return standalone SVG markup with the caption, the data source, and `subplots` as laid out in `container`. */
function serializeFigure(title, subtitle, subplots, container) {
  const containerBox = container.getBoundingClientRect();
  const captionLines = [title, subtitle, reportData.source].flatMap((text, index) =>
    wrapText(text, containerBox.width).map((line) => ({ line, isTitle: index === 0 })),
  );
  const captionHeight = MARGIN_PX + LINE_HEIGHT_PX * captionLines.length;
  const svg = d3
    .create("svg")
    .attr("width", containerBox.width + 2 * MARGIN_PX)
    .attr("height", captionHeight + containerBox.height + MARGIN_PX)
    .attr("font-family", "system-ui, sans-serif")
    .attr("font-size", 12);
  svg.append("rect").attr("width", "100%").attr("height", "100%").attr("fill", "white");
  const appendText = (text, x, y) => svg.append("text").attr("x", x).attr("y", y).text(text);
  for (const [index, { line, isTitle }] of captionLines.entries()) {
    appendText(line, MARGIN_PX, LINE_HEIGHT_PX * (index + 1)).attr("font-weight", isTitle ? "bold" : null);
  }
  for (const { chart, name } of subplots) {
    const chartBox = chart.getBoundingClientRect();
    const x = MARGIN_PX + chartBox.left - containerBox.left;
    const y = captionHeight + chartBox.top - containerBox.top;
    if (name) appendText(wrapText(name, chartBox.width)[0], x + 5, y - 5);
    svg
      .append(() => chart.cloneNode(true))
      .attr("x", x)
      .attr("y", y);
  }
  return new XMLSerializer().serializeToString(svg.node());
}

async function encodePng(svgMarkup) {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svgMarkup)}`;
  await image.decode();
  const size = { width: PNG_PIXEL_RATIO * image.width, height: PNG_PIXEL_RATIO * image.height };
  const canvas = createElement("canvas", size);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

const encodeSvg = (svgMarkup) => new Blob([svgMarkup], { type: "image/svg+xml" });

const ENCODERS_BY_FORMAT = { PNG: encodePng, SVG: encodeSvg };

export function downloadBlob(blob, fileName) {
  createElement("a", { href: URL.createObjectURL(blob), download: fileName }).click();
}

/** Return a button for each image format, which downloads the figure that `getSvgMarkup()` returns. */
function createDownloadButtons(title, getSvgMarkup) {
  const fileStem = title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, MAX_FILE_STEM_LENGTH);
  const buttons = Object.entries(ENCODERS_BY_FORMAT).map(([format, encode]) => {
    const onclick = async () =>
      downloadBlob(await encode(getSvgMarkup()), `${fileStem}.${format.toLowerCase()}`);
    return createElement(
      "button",
      { type: "button", onclick, "aria-label": `Save ${title} as ${format}` },
      format,
    );
  });
  return createElement("span", { class: "download-buttons" }, buttons);
}

/** Return a captioned figure. A subplot has a `chart`, and in a grid also a `name`, a `link` above it and a `width`. */
export function renderFigure(title, subtitle, ...subplots) {
  const renderSubplot = ({ chart, link, width }) =>
    createElement("div", width ? { style: `width: ${width}px` } : {}, link, chart);
  const container = createElement("div", { class: "subplots" }, subplots.map(renderSubplot));
  for (const { chart, name } of subplots) {
    chart.setAttribute("role", "img");
    chart.setAttribute("aria-label", `${name ?? title}. ${subtitle}`);
  }
  const caption = createElement("span", {}, createElement("b", {}, title), " ", createInlineNote(subtitle));
  const buttons = createDownloadButtons(title, () => serializeFigure(title, subtitle, subplots, container));
  return createElement("figure", {}, createElement("figcaption", {}, caption, buttons), container);
}
