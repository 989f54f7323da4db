// The tabs beside the table, and the options under them.

import { createFourColoursButton, createMenu } from "../viewer/controls.js";
import { createHint, createSideDot, createTableHead, html, keepDrawn } from "../viewer/dom.js";
import { createScoreCell } from "../viewer/felt.js";
import { createTabs } from "../viewer/tabs.js";
import { createKeyList } from "./keyboard.js";
import { SPEEDS } from "./state.js";
import { createEarlierTricks } from "./try.js";

function createScoreSheet(state) {
  function createContent() {
    const { seating, sheet } = state;
    const names = seating.sides.map((name, side) => [createSideDot(seating, side), name]);
    const head = createTableHead(html("abbr", { title: "Round" }, "#"), ...names);
    const rows = sheet.map(({ round, sides }) =>
      html("tr", {}, html("th", { scope: "row" }, round), sides.map(createScoreCell)),
    );
    requestAnimationFrame(() => element.parentElement.scrollTo(0, element.offsetHeight));
    return [
      html(
        "table",
        { class: "v-score-sheet", "data-sides": names.length },
        head,
        html("tbody", {}, rows),
      ),
      rows.length === 0 && createHint("Each round’s score appears here, with its arithmetic."),
    ];
  }
  const element = html("div");
  return keepDrawn(state, element, () => [state.sheet.length, state.seating], createContent);
}

function createRules({ table, config }) {
  const basics = [
    "Follow the suit that was led if you can. Spades are trumps.",
    "A contract that is made scores 10 a trick, and one that fails loses 10 a trick.",
    "Each extra trick is a bag, worth 1. Every tenth bag costs 100.",
    "Nil scores 100 if its bidder takes no trick, and otherwise loses 100.",
  ];
  const link = html(
    "a",
    { href: config.rules_url, target: "_blank" },
    "The full rules, in a new tab",
  );
  const lines = [...table.rules_text, ...basics, link];
  return html(
    "ul",
    { class: "v-rules" },
    lines.map((line) => html("li", {}, line)),
  );
}

export function createPanels(state) {
  const tabs = [
    ["Scores", () => createScoreSheet(state)],
    ["Rules", () => createRules(state)],
    ["Keys", createKeyList],
  ];
  if (state.table.deal?.earlier_tricks?.length) {
    tabs.unshift(["Tricks", () => createEarlierTricks(state)]);
  }
  return html("div", { class: "v-panels" }, createTabs("About the game", tabs).elements);
}

export function createOptions(state, root) {
  const speeds = Object.keys(SPEEDS).map((speed) => [speed, `Speed: ${speed.toLowerCase()}`]);
  const speedMenu = createMenu(
    state,
    "Speed",
    speeds,
    () => state.speed,
    (speed) => state.setSpeed(speed),
  );
  return [speedMenu, createFourColoursButton(root)];
}
