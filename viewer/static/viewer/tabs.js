// A row of tabs. A panel is built when it is first opened, because it may be large.

import { html, scrollPanelTo, setChildren } from "./dom.js";

/**
 * `tabs` are pairs of a name and a function that creates the panel's content. Returns the
 * `elements`, and `open(name)`, which selects a tab.
 */
export function createTabs(label, tabs) {
  const panels = tabs.map(([name]) => {
    const ids = { id: `v-panel-${name}`, "aria-labelledby": `v-tab-${name}` };
    return html("div", { class: "v-tabpanel", role: "tabpanel", tabindex: 0, ...ids });
  });
  const buttons = tabs.map(([name], index) => {
    const ids = { id: `v-tab-${name}`, "aria-controls": `v-panel-${name}` };
    const onclick = () => select(index);
    return html("button", { type: "button", role: "tab", onclick, ...ids }, name);
  });

  function select(selected) {
    buttons.forEach((button, index) => {
      button.ariaSelected = String(index === selected);
      button.tabIndex = index === selected ? 0 : -1;
      panels[index].hidden = index !== selected;
    });
    const [panel, [, createContent]] = [panels[selected], tabs[selected]];
    if (!panel.hasChildNodes()) setChildren(panel, createContent());
    scrollPanelTo(panel.querySelector("[aria-current]"));
  }

  function onkeydown(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const next = (buttons.indexOf(event.target) + direction + buttons.length) % buttons.length;
    select(next);
    buttons[next].focus();
  }

  select(0);
  const tabList = html("div", { role: "tablist", "aria-label": label, onkeydown }, buttons);
  const open = (wanted) => select(tabs.findIndex(([name]) => name === wanted));
  return { elements: [tabList, panels], open };
}
