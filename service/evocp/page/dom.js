// Building elements. Strings only ever become text nodes, so no name or cell can be markup.

export const byId = (id) => document.getElementById(id);

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

/** `el("p.quiet", "Text", child)`. Children that are null, false or empty are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  element.append(...present(children));
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

export function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function button(selector, onClick, ...children) {
  const element = withAttributes(el(selector, ...children), { type: "button" });
  element.addEventListener("click", onClick);
  return element;
}

export const heading = (scope, ...children) => withAttributes(el("th", ...children), { scope });

/** `columns` has each heading's content, and `rows` the `tr` elements. */
export function table(columns, rows) {
  const head = el(
    "tr",
    columns.map((column) => heading("col", column)),
  );
  return el("table", el("thead", head), el("tbody", rows));
}

/** Tell a screen reader what has changed. */
export function announce(text) {
  byId("status").textContent = text;
}
