// Elements whose text stays text.

export const $ = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const button = (words, onclick) => make("button", { onclick }, words);

export const notice = (...children) => make("p", { className: "notice" }, ...children);

export const counted = (number, noun) => `${number || "no"} ${noun}${number === 1 ? "" : "s"}`;

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export const address = (path, query) => `${path}?${new URLSearchParams(query)}`;

export const link = (id) => `#${encodeURIComponent(id)}`;

// An element that is built again loses a click that is under way, so it is built only if `state` has changed.
export function redraw(element, state, children) {
  if (same(element.state, state)) return;
  element.state = state;
  element.replaceChildren(...children().flat().filter(Boolean));
}
