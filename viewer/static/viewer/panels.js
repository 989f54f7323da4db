// The tabs beside the table. Each panel is an element that keeps itself up to date.

import { decisions } from "./decisions.js";
import { columnHeads, html, link, markCurrent, remark, sideDot } from "./dom.js";
import { tabs } from "./tabs.js";
import { duration, number, signed, tone } from "./words.js";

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
  const names = game.sides.map((name, side) => [sideDot(game, side), name]);
  const head = columnHeads(html("abbr", { title: "Round" }, "#"), ...names);
  const body = html("tbody", {}, rows);
  return html("table", { class: "v-sheet", "data-sides": names.length }, head, body);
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

function moments(player) {
  const { moments: all } = player.game;
  if (all.length === 0) return remark("A quiet game: no set, nil, bag penalty or fault.");
  return jumps(player, all, ({ round, side, title, text, good }) => [
    html("small", {}, `Round ${round}`),
    html("b", { class: good ? "v-good" : "v-bad" }, title),
    html("span", {}, sideDot(player.game, side), text),
  ]);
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
    text ? html("pre", { class: "v-log" }, text) : remark("It wrote nothing."),
  ]);
}

function rules({ story }) {
  return html("ul", { class: "v-rules" }, story.rules.map((line) => html("li", {}, line)));
}

/** Always in sight, since a fault's reason is what its author came for. */
function faults(player) {
  const all = player.game.moments.filter((moment) => moment.fault);
  if (all.length === 0) return null;
  const items = all.map(({ round, step, title, text }) =>
    link(() => player.goTo(round, step), {}, html("b", {}, title, " →"), html("span", {}, text)),
  );
  return html("div", { class: "v-faults" }, items);
}

export function panels(player) {
  const all = [
    ["Scores", sheet],
    ["Moments", moments],
    ["Round", decisions],
    notesOf(player.game).length > 0 && ["Notes", notes],
    player.story.logs.length > 0 && ["Log", logs],
    ["Rules", rules],
  ];
  const builders = all.filter(Boolean).map(([name, build]) => [name, () => build(player)]);
  return html("div", { class: "v-panels" }, faults(player), tabs("About the game", builders));
}
