// A row of tabs. A panel is built when it is first opened, since a long game's may be large.

import { fill, html, reveal } from "./dom.js";

/** `panels` are pairs of a name and a function that builds the content. */
export function tabs(label, panels) {
  const pages = panels.map(([name]) => {
    const ids = { id: `v-panel-${name}`, "aria-labelledby": `v-tab-${name}` };
    return html("div", { class: "v-tabpanel", role: "tabpanel", tabindex: 0, ...ids });
  });
  const buttons = panels.map(([name], index) => {
    const ids = { id: `v-tab-${name}`, "aria-controls": `v-panel-${name}` };
    const onclick = () => open(index);
    return html("button", { type: "button", role: "tab", onclick, ...ids }, name);
  });

  function open(chosen) {
    buttons.forEach((button, index) => {
      button.ariaSelected = String(index === chosen);
      button.tabIndex = index === chosen ? 0 : -1;
      pages[index].hidden = index !== chosen;
    });
    const [page, [, build]] = [pages[chosen], panels[chosen]];
    if (!page.hasChildNodes()) fill(page, build());
    reveal(page.querySelector("[aria-current]"));
  }

  function onkeydown(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const next = (buttons.indexOf(event.target) + direction + buttons.length) % buttons.length;
    open(next);
    buttons[next].focus();
  }

  open(0);
  return [html("div", { role: "tablist", "aria-label": label, onkeydown }, buttons), pages];
}
