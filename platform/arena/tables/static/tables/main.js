// Builds a live table in the element of class `live-table`, from the JSON in the page.

import { html, setChildren } from "../viewer/dom.js";
import { installKeyboard } from "./keyboard.js";
import { createOptions, createPanels } from "./panels.js";
import { TableState } from "./state.js";
import { createAnnouncer, createStatusBar, createWarnings } from "./status.js";
import { Table } from "./table.js";
import { createTryNote } from "./try.js";

const readJson = (id) => JSON.parse(document.getElementById(id).textContent);
const root = document.querySelector(".live-table");
const state = new TableState(readJson("table-config"), readJson("table-state"));
const table = new Table(state);

const stage = html(
  "div",
  { class: "t-stage" },
  state.isTry && createTryNote(state),
  table.element,
  createStatusBar(state),
  createWarnings(state),
);
root.querySelector(".v-message").replaceWith(stage);
root.querySelector(".t-options").before(createPanels(state));
setChildren(root.querySelector(".t-options"), createOptions(state, root));
state.subscribe(() => {
  table.draw();
  root.classList.toggle("t-over", state.isOver);
});
// The focus moves first, since a screen reader stops speaking when it moves.
installKeyboard(state, table);
root.append(createAnnouncer(state));
// Opening the page again is coming back.
if (state.table.seats[state.seat]?.stand_in?.reason === "away" && !state.isOver)
  state.ask("return");
