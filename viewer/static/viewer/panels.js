// The tabs beside the table. Each panel is an element that keeps itself up to date.

import { fill, html, markCurrent, sideDot } from "./dom.js";
import { cardLabel, deed, duration, number, signed, tone } from "./words.js";

const link = (onclick, attributes, ...children) =>
  html("button", { type: "button", class: "v-link", onclick, ...attributes }, children);

const heads = (...names) =>
  html("thead", {}, html("tr", {}, names.map((name) => html("th", { scope: "col" }, name))));

function sheet(player) {
  const { game } = player;
  const cell = (entry) =>
    html(
      "td",
      {},
      html("span", { class: "v-total" }, number(entry.score)),
      html("span", { class: `v-points ${tone(entry.points)}` }, signed(entry.points)),
      html("span", { class: "v-arithmetic" }, entry.arithmetic),
    );
  const rows = game.rounds.map((round) => {
    const label = { "aria-label": `Round ${round.number}` };
    const cutShort = html("td", { colspan: game.sides.length }, "Cut short by a fault.");
    return html(
      "tr",
      { onclick: () => player.goTo(round.number, 0) },
      html("th", { scope: "row" }, link(null, label, round.number)),
      round.sheet?.map(cell) ?? cutShort,
    );
  });
  player.subscribe(() => markCurrent(rows, rows[player.position.round]));
  const names = game.sides.map((name, side) => [sideDot(side), name]);
  const head = heads(html("abbr", { title: "Round" }, "#"), ...names);
  return html("table", { class: "v-sheet", "data-sides": names.length }, head, html("tbody", {}, rows));
}

/** A list of places in the game, each with a `round` and a `step`, that marks the last passed. */
function jumps(player, places, describe) {
  const items = places.map((place) => {
    const onclick = () => player.goTo(place.round, place.step);
    return html("li", {}, link(onclick, {}, describe(place)));
  });
  player.subscribe(() => {
    const [{ round, step }] = player.position.at;
    const passed = (place) => place.round === round.number && place.step <= step;
    markCurrent(items, items[places.findLastIndex(passed)]);
  });
  return html("ol", { class: "v-jumps" }, items);
}

const nothing = (text) => html("p", { class: "v-nothing" }, text);

function moments(player) {
  const { moments: all } = player.game;
  if (all.length === 0) return nothing("A quiet game: no set, nil, bag penalty or fault.");
  return jumps(player, all, ({ round, side, title, text, good }) => [
    html("small", {}, `Round ${round}`),
    html("b", { class: good ? "v-good" : "v-bad" }, title),
    html("span", {}, sideDot(side), text),
  ]);
}

/** The present round's decisions: those before the play as a list, then a row for each trick. */
function decisions(player) {
  const { story } = player;
  const element = html("div", { class: "v-decisions" });
  let drawn, drawnFor, buttons;

  function draw(round, viewpoint) {
    buttons = [];
    // The arrow keys reach all of these, so they need not be sixty stops for the Tab key.
    const button = (step, attributes, ...children) => {
      const onclick = () => player.goTo(round.number, step);
      return (buttons[step] = link(onclick, { tabindex: -1, ...attributes }, children));
    };
    const calls = [];
    const tricks = [];
    round.frames.forEach(({ action, gathered, trick }, step) => {
      if (!action) return;
      const words = `${story.places[action.seat]} ${deed(action, viewpoint)}`;
      if (action.type !== "play") return calls.push(html("li", {}, button(step, {}, words)));
      const marks = [trick.length === 1 && "v-led", round.tricks[gathered]?.winner === action.seat && "v-won"];
      const kind = ["v-link", ...marks.filter(Boolean)].join(" ");
      tricks[gathered] ??= [];
      tricks[gathered][action.seat] = button(step, { class: kind, "aria-label": words }, cardLabel(action.choice));
    });
    const row = (cards, index) => {
      const cells = story.places.map((_, seat) => html("td", {}, cards[seat]));
      return html("tr", {}, html("th", { scope: "row" }, index + 1), cells);
    };
    const body = html("tbody", {}, tricks.map(row));
    const grid = html("table", { class: "v-tricks" }, heads("Trick", ...story.places), body);
    fill(element, html("ol", {}, calls), grid, nothing("A dot marks the lead, a frame the winner."));
  }

  player.subscribe(() => {
    const [{ round, step }] = player.position.at;
    if (drawn !== round || drawnFor !== player.viewpoint) draw(round, player.viewpoint);
    [drawn, drawnFor] = [round, player.viewpoint];
    buttons.forEach((button, own) => (button.hidden = own > step && player.viewpoint !== null));
    markCurrent(buttons.filter(Boolean), buttons[step]);
  });
  return element;
}

function notesOf(game) {
  return game.rounds.flatMap((round) =>
    round.frames.flatMap(({ action }, step) =>
      action?.note ? { round: round.number, step, action } : [],
    ),
  );
}

function notes(player) {
  return jumps(player, notesOf(player.game), ({ round, action }) => [
    html("small", {}, `Round ${round}`, action.ms !== undefined && ` · ${duration(action.ms)}`),
    html("b", {}, `${player.story.places[action.seat]} ${action.deed}`),
    html("span", {}, action.note),
  ]);
}

function logs({ game, story }) {
  return story.logs.map(({ seat, text }) => [
    html("p", { class: "v-log-title" }, `${story.places[seat]}, ${game.seats[seat]}`),
    text ? html("pre", { class: "v-log" }, text) : nothing("It wrote nothing."),
  ]);
}

function rules({ story }) {
  return html("ul", { class: "v-rules" }, story.rules.map((line) => html("li", {}, line)));
}

export function panels(player) {
  const { game } = player;
  const all = [
    ["Scores", sheet],
    ["Moments", moments],
    ["Round", decisions],
    notesOf(game).length > 0 && ["Notes", notes],
    player.story.logs.length > 0 && ["Log", logs],
    ["Rules", rules],
  ].filter(Boolean);
  const pages = all.map(([name, build]) => {
    const ids = { id: `v-panel-${name}`, "aria-labelledby": `v-tab-${name}` };
    return html("div", { class: "v-tabpanel", role: "tabpanel", tabindex: 0, ...ids }, build(player));
  });
  const tabs = all.map(([name], index) => {
    const ids = { id: `v-tab-${name}`, "aria-controls": `v-panel-${name}` };
    return html("button", { type: "button", role: "tab", onclick: () => open(index), ...ids }, name);
  });

  function open(chosen) {
    tabs.forEach((tab, index) => {
      tab.ariaSelected = String(index === chosen);
      tab.tabIndex = index === chosen ? 0 : -1;
      pages[index].hidden = index !== chosen;
    });
  }

  // After a click on a tab the arrows go on stepping the game; only a keyboard user needs them here.
  function onkeydown(event) {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction || clicked) return;
    event.preventDefault();
    const next = (tabs.indexOf(event.target) + direction + tabs.length) % tabs.length;
    open(next);
    tabs[next].focus();
  }

  let clicked = false;
  const onpointerup = () => (clicked = true);
  const onfocusout = () => (clicked = false);
  open(0);
  const listeners = { onkeydown, onpointerup, onfocusout };
  const list = html("div", { role: "tablist", "aria-label": "About the game", ...listeners }, tabs);
  return html("div", { class: "v-panels" }, list, pages);
}
