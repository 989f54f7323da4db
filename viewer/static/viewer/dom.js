// Helpers that build elements. Children are nodes or text, so a bot's text cannot become markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
// A table's sticky header covers this much of the top of a panel.
const STICKY_HEADER_PX = 40;

function initialise(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  return setChildren(element, ...children);
}

export function html(tag, attributes = {}, ...children) {
  return initialise(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return initialise(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

/** Replaces an element's children. Arrays are flattened, and null, undefined and false skipped. */
export function setChildren(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => (child ?? false) !== false);
  element.replaceChildren(...kept);
  return element;
}

/** Sets CSS variables. The content security policy allows this, but not a style attribute. */
export function setCssVariables(element, variables) {
  for (const [name, value] of Object.entries(variables)) {
    element.style.setProperty(`--${name}`, value);
  }
}

/** Fills an element with `createContent()`, and again whenever one of `getInputs()` changes. */
export function keepDrawn(state, element, getInputs, createContent) {
  let drawn = null;
  state.subscribe(() => {
    const inputs = getInputs();
    if (drawn?.length === inputs.length && inputs.every((input, i) => input === drawn[i])) return;
    drawn = inputs;
    const hadKeyboardFocus = element.querySelector(":focus-visible") !== null;
    setChildren(element, createContent());
    // The focused button is gone, and the Tab key should not start again from the page's top.
    if (hadKeyboardFocus) element.closest("[tabindex]")?.focus({ preventScroll: true });
  });
  return element;
}

export function onWidthChange(element, callback) {
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    if (width) requestAnimationFrame(() => callback(width));
  }).observe(element);
}

/** Marks one of several elements as current, and scrolls to it. */
export function markCurrent(elements, current) {
  if (current?.hasAttribute("aria-current")) return;
  for (const element of elements) element.removeAttribute("aria-current");
  current?.setAttribute("aria-current", "true");
  scrollPanelTo(current);
}

/** Scrolls a tab panel to an element in it. Unlike scrollIntoView, it never moves the page. */
export function scrollPanelTo(element) {
  const panel = element?.closest(".v-tabpanel");
  if (!panel) return;
  const [inner, outer] = [element.getBoundingClientRect(), panel.getBoundingClientRect()];
  if (inner.top < outer.top + STICKY_HEADER_PX || inner.bottom > outer.bottom) {
    panel.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  }
}

export const getSideClass = (game, side) => `v-side-${game.colours[side]}`;

export function createSideDot(game, side) {
  return html("span", { class: `v-dot ${getSideClass(game, side)}` });
}

export function createButton(attributes, ...children) {
  return html("button", { type: "button", class: "v-button", ...attributes }, children);
}

/** Creates a button that looks like plain text. */
export function createTextButton(onclick, attributes, ...children) {
  return createButton({ class: "v-text-button", onclick, ...attributes }, children);
}

export function createTableHead(...labels) {
  const cells = labels.map((label) => html("th", { scope: "col" }, label));
  return html("thead", {}, html("tr", {}, cells));
}

export const createHint = (text) => html("p", { class: "v-hint" }, text);
