// Enhancements of every page: figure zoom, word-map tooltips, the contents list, and wide formulas and tables.
const MAX_TOOLTIP_DISTANCE_PX = 12; // From the pointer to a word's marker.
const MAX_UINT16 = 65535;
const MIN_FORMULA_SCALE = 0.7; // Smaller formulas are illegible.

function openImageDialog(image) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.className = "image-dialog";
  dialog.append(Object.assign(new Image(), { src: image.src, alt: image.alt }));
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  dialog.showModal();
}

function enableImageZoom(image) {
  image.tabIndex = 0;
  image.addEventListener("click", () => openImageDialog(image));
  image.addEventListener("keydown", (event) => event.key === "Enter" && openImageDialog(image));
}

/**
 * Return the index of the point nearest to the pointer in `event`, or -1 if none is in range. `coordinates` are
 * interleaved x and y values, scaled to 16 bits. `boxes` give their extent in each subplot, as fractions of `image`.
 */
function findNearestPoint(coordinates, boxes, image, event) {
  const imageBox = image.getBoundingClientRect();
  let nearestIndex = -1;
  let minDistance = MAX_TOOLTIP_DISTANCE_PX;
  for (const [[left, bottom], [right, top]] of boxes) {
    for (let i = 0; i < coordinates.length / 2; i++) {
      const x = imageBox.left + imageBox.width * (left + ((right - left) * coordinates[2 * i]) / MAX_UINT16);
      const y =
        imageBox.bottom - imageBox.height * (bottom + ((top - bottom) * coordinates[2 * i + 1]) / MAX_UINT16);
      const distance = Math.hypot(x - event.clientX, y - event.clientY);
      if (distance < minDistance) [nearestIndex, minDistance] = [i, distance];
    }
  }
  return nearestIndex;
}

/** Show the word under the pointer in the word map whose JSON is in the element `dataScript`. */
function addWordTooltip(dataScript) {
  const { words: joinedWords, places: encodedCoordinates, boxes } = JSON.parse(dataScript.textContent);
  const words = joinedWords.split(" ");
  const bytes = Uint8Array.from(atob(encodedCoordinates), (character) => character.charCodeAt(0));
  const coordinates = new Uint16Array(bytes.buffer);
  const image = dataScript.closest(".cell").querySelector("img");
  const tooltip = document.body.appendChild(document.createElement("div"));
  tooltip.className = "word-tooltip";
  tooltip.hidden = true;
  image.addEventListener("pointerleave", () => {
    tooltip.hidden = true;
  });
  image.addEventListener("pointermove", (event) => {
    const index = findNearestPoint(coordinates, boxes, image, event);
    tooltip.hidden = index < 0;
    tooltip.textContent = words[index] ?? "";
    tooltip.style.left = `${event.clientX + 12}px`;
    tooltip.style.top = `${event.clientY - 28}px`;
  });
}

/** Remove the class name from a method's entry in the contents list, where it is nested under its class. */
function removeClassPrefix(link) {
  link.textContent = link.textContent.replace(/^[A-Z]\w+\.(?=\w)/, "");
}

/** Copy the contents list to a collapsed element below the title, for screens on which Quarto hides the margin. */
function addInlineContents(marginList) {
  const list = marginList.cloneNode(true);
  for (const element of [list, ...list.querySelectorAll("*")]) {
    for (const attribute of ["id", "class", "data-scroll-target"]) element.removeAttribute(attribute);
  }
  const details = Object.assign(document.createElement("details"), { className: "inline-contents" });
  details.append(Object.assign(document.createElement("summary"), { textContent: "On this page" }), list);
  document.getElementById("title-block-header").after(details);
}

function measureFormulaWidth(formula) {
  if (formula.getAttribute("display") !== "block") return formula.getBoundingClientRect().width;
  return Math.max(formula.scrollWidth, formula.firstElementChild.getBoundingClientRect().width);
}

/** Scale each formula down to the width of its container, and mark the containers that still overflow. */
function fitFormulas() {
  for (const container of document.querySelectorAll(".formula-overflow")) {
    container.classList.remove("formula-overflow");
  }
  for (const formula of document.querySelectorAll("main math")) {
    const container = formula.closest("p, li, td") ?? formula.parentNode;
    formula.style.fontSize = "";
    const scale = container.clientWidth / measureFormulaWidth(formula);
    if (scale < 1) formula.style.fontSize = `${Math.max(MIN_FORMULA_SCALE, 0.97 * scale)}em`;
    if (measureFormulaWidth(formula) > container.clientWidth + 1) container.classList.add("formula-overflow");
  }
}

/** Keep the q-value column of `table`, if it has one, at the right edge while it would be scrolled out of view. */
function pinQValueColumn(table) {
  const header = [...table.querySelectorAll("thead th")].find(
    (cell) => cell.textContent.trim() === "q_value",
  );
  if (!header) return;
  const offsetFromEnd = header.parentNode.cells.length - header.cellIndex; // Index cells may span rows.
  for (const row of table.rows) row.cells[row.cells.length - offsetFromEnd]?.classList.add("pinned-column");
}

/** Show a hint above `table`, and make it focusable for keyboard scrolling, whenever it overflows. */
function addScrollHint(table) {
  const hint = Object.assign(document.createElement("div"), {
    className: "scroll-hint",
    textContent: "Scroll sideways for more columns →",
    hidden: true,
  });
  table.before(hint);
  new ResizeObserver(() => {
    const isOverflowing = table.scrollWidth > table.clientWidth + 1;
    hint.hidden = !isOverflowing;
    table.classList.toggle("overflowing", isOverflowing);
    table.tabIndex = isOverflowing ? 0 : -1;
  }).observe(table);
}

document.querySelectorAll(".cell-output img").forEach(enableImageZoom);
document.querySelectorAll("script.word-map").forEach(addWordTooltip);
document.querySelectorAll("#TOC li li a").forEach(removeClassPrefix);
document.querySelectorAll("#TOC > ul").forEach(addInlineContents);
document.querySelectorAll("main table").forEach(pinQValueColumn);
document.querySelectorAll("main table").forEach(addScrollHint);
fitFormulas();
addEventListener("resize", fitFormulas);
