// DOM construction. User-supplied strings are inserted only as text nodes, and are never parsed as HTML.

/** Return a new element. `children` may be nested arrays; null, undefined and false entries are skipped. */
export function createElement(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(
    ...children.flat(Number.POSITIVE_INFINITY).filter((child) => child != null && child !== false),
  );
  return element;
}

export const createHeading = (...children) => createElement("h2", {}, ...children);
export const createSubheading = (...children) => createElement("h3", {}, ...children);
export const createNote = (...children) => createElement("p", { class: "note" }, ...children);
export const createInlineNote = (...children) => createElement("span", { class: "note" }, ...children);

/** Return `text` as nodes in which a command-line option, such as "(--cluster)", cannot wrap at a hyphen. */
export const preventOptionWrapping = (text) =>
  text.split(/(\(--[a-z-]+\))/).map((part, index) => (index % 2 ? createElement("code", {}, part) : part));

/** Return the colour swatch and the name of topic `b`. */
export function createTopicLabel(view, b) {
  const swatch = createElement("span", { class: "swatch", style: `background: ${view.getColour(b)}` });
  return [swatch, view.getName(b)];
}

/** Return `nodes` with `separator` between consecutive entries. */
export const joinNodes = (nodes, separator = ", ") =>
  nodes.flatMap((node, index) => (index ? [separator, node] : [node]));
