// Small builders. Children are always nodes or text, so a bot's name or note cannot be markup.

const SVG = "http://www.w3.org/2000/svg";

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  return fill(element, ...children);
}

export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS(SVG, tag), attributes, children);
}

/** Replace an element's children, leaving out those that are null, undefined or false. */
export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => (child ?? false) !== false);
  element.replaceChildren(...kept);
  return element;
}

/** Set custom properties. A strict content security policy allows this, but no style attribute. */
export function setProperties(element, properties) {
  for (const [name, value] of Object.entries(properties)) {
    element.style.setProperty(`--${name}`, value);
  }
}

export function onResize(element, callback) {
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    if (width) requestAnimationFrame(() => callback(width));
  }).observe(element);
}

/** Mark one of several elements as current. */
export function markCurrent(elements, current) {
  if (current?.hasAttribute("aria-current")) return;
  for (const element of elements) element.removeAttribute("aria-current");
  current?.setAttribute("aria-current", "true");
  reveal(current);
}

/** Scroll a panel, but never the page, to an element in it. */
export function reveal(current) {
  const list = current?.closest(".v-tabpanel");
  if (!list) return;
  const [inner, outer] = [current.getBoundingClientRect(), list.getBoundingClientRect()];
  if (inner.top < outer.top + 40 || inner.bottom > outer.bottom) {
    list.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  }
}

export const sideClass = (game, side) => `v-side-${game.colours[side]}`;

export function sideDot(game, side) {
  return html("span", { class: `v-dot ${sideClass(game, side)}` });
}

export function link(onclick, attributes, ...children) {
  return html("button", { type: "button", class: "v-link", onclick, ...attributes }, children);
}

export function columnHeads(...names) {
  const cells = names.map((name) => html("th", { scope: "col" }, name));
  return html("thead", {}, html("tr", {}, cells));
}

export const remark = (text) => html("p", { class: "v-remark" }, text);
