// The score through the game, and the time taken through a round. A click on either seeks.

import { fill, html, onResize, sideClass, sideDot, svg } from "./dom.js";
import { sideOf } from "./story.js";
import { duration, number } from "./words.js";

const HEIGHT = 170;
const MARGIN = { left: 50, right: 12, top: 12, bottom: 24 };

const scale = (low, high, from, to) => (value) =>
  from + ((value - low) / (high - low || 1)) * (to - from);

/** A round distance between grid lines that divides `span` into at most `most` parts. */
function gridStep(span, most) {
  const power = 10 ** Math.floor(Math.log10(span / most));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => span / step <= most);
}

function multiples(low, high, step) {
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * `subject()` is what is plotted, and a change of it draws the chart again. `plot(subject)` gives
 * the extents, the legend and `marks(x, y, room)`. `cursor()` and `seek(value)` use the x scale.
 */
function chart(player, { name, title, subject, plot, cursor, seek }) {
  const drawing = svg("svg", { height: HEIGHT, role: "img" });
  const legend = html("span", { class: "v-legend" });
  const caption = html("figcaption", {}, html("b", {}, title), legend);
  const figure = html("figure", { class: "v-chart", "data-chart": name }, caption, drawing);
  const [top, bottom] = [MARGIN.top, HEIGHT - MARGIN.bottom];
  const line = svg("line", { class: "v-cursor", y1: top, y2: bottom });
  let drawn, x, valueAt;

  function draw() {
    drawn = subject();
    const { across, low, high, unit, marks, key, description } = plot(drawn);
    const right = Math.max(200, drawing.clientWidth) - MARGIN.right;
    const y = scale(low, high, bottom, top);
    x = scale(0, across, MARGIN.left, right);
    valueAt = scale(MARGIN.left, right, 0, across);
    const grid = multiples(low, high, Math.max(1, gridStep(high - low, 5))).map((value) => [
      svg("path", { class: value ? "v-grid" : "v-axis", d: `M${x(0)} ${y(value)}H${right}` }),
      svg("text", { x: x(0) - 6, y: y(value) + 4, "text-anchor": "end" }, number(value) + unit),
    ]);
    drawing.setAttribute("aria-label", description);
    fill(drawing, grid, line, marks(x, y, right - MARGIN.left));
    fill(legend, key);
  }

  function update() {
    if (drawn !== subject()) draw();
    line.setAttribute("transform", `translate(${x(cursor())})`);
  }

  const point = (event) => seek(valueAt(event.clientX - drawing.getBoundingClientRect().left));
  drawing.addEventListener("click", point);
  drawing.addEventListener("mousemove", (event) => event.buttons === 1 && point(event));
  onResize(figure, () => {
    draw();
    update();
  });
  player.subscribe(update);
  return figure;
}

const tick = (x, text) => svg("text", { x, y: HEIGHT - 6, "text-anchor": "middle" }, text);
const keyOf = (game, side, text) => html("span", {}, sideDot(game, side), text);

export function scoreChart(player) {
  const { game, story } = player;
  const { rounds } = game;
  const series = story.sides.map((_, side) => [
    0,
    ...rounds.map((round) => round.frames.at(-1).scores[side]),
  ]);
  const marks = (x, y, room) => [
    svg("path", { class: "v-limit", d: `M${x(0)} ${y(story.target)}H${x(rounds.length)}` }),
    multiples(1, rounds.length, Math.max(1, gridStep(rounds.length, room / 28))).map((round) =>
      tick(x(round), round),
    ),
    series.map((scores, side) => {
      const points = scores.map((score, round) => `${x(round)},${y(score)}`).join(" ");
      return svg("polyline", { class: `v-line ${sideClass(game, side)}`, points });
    }),
    game.moments.map(({ round, side, good, text }) => {
      const spot = { cx: x(round), cy: y(series[side][round]), r: rounds.length > 30 ? 2.5 : 4 };
      const kind = `v-mark ${sideClass(game, side)} ${good ? "v-mark-good" : ""}`;
      return svg("circle", { class: kind, ...spot }, svg("title", {}, text));
    }),
  ];
  return chart(player, {
    name: "score",
    title: "Score by round",
    subject: () => game,
    plot: () => ({
      across: rounds.length,
      low: Math.min(...series.flat()),
      high: Math.max(story.target, ...series.flat()),
      unit: "",
      marks,
      key: game.sides.map((name, side) => keyOf(game, side, name)),
      description: "Each side’s score after each round. The score sheet has the figures.",
    }),
    cursor: () => {
      const [{ round, step }] = player.position.at;
      return round.number - 1 + step / Math.max(1, round.frames.length - 1);
    },
    seek: (value) => {
      const round = rounds[Math.min(Math.round(value), rounds.length) - 1];
      player.goTo(round?.number ?? 1, round ? round.frames.length - 1 : 0);
    },
  });
}

export function timeChart(player) {
  const { game, story } = player;
  const subject = () => player.position.at[0].round;

  function plot(round) {
    const timed = round.frames.flatMap(({ action }, step) => (action ? { ...action, step } : []));
    const slowest = (actions) => Math.max(0, ...actions.map((action) => action.ms ?? 0));
    const high = Math.max(2, slowest(timed));
    const bar = (x, y, width, { seat, step, ms = 0, deed }) => {
      const height = Math.max(2, y(0) - y(ms));
      const box = { x: x(step) - width / 2, y: y(0) - height, width, height };
      const hint = svg("title", {}, `${story.places[seat]} ${deed}: ${duration(ms)}`);
      return svg("rect", { class: `v-bar ${sideClass(game, sideOf(story, seat))}`, ...box }, hint);
    };
    const marks = (x, y, room) => [
      timed.map((action) => bar(x, y, (0.7 * room) / round.frames.length, action)),
      story.move_ms <= high &&
        svg("path", { class: "v-limit", d: `M${x(0)} ${y(story.move_ms)}h${room}` }),
      tick(x(0) + room / 2, `the decisions of round ${round.number}`),
    ];
    const key = game.sides.map((name, side) => {
      const own = timed.filter((action) => sideOf(story, action.seat) === side);
      return keyOf(game, side, `${name}, slowest ${duration(slowest(own))}`);
    });
    const description = `The time of each decision in round ${round.number}.`;
    return { across: round.frames.length, low: 0, high, unit: " ms", marks, key, description };
  }

  return chart(player, {
    name: "time",
    title: "Time per decision",
    subject,
    plot,
    cursor: () => player.position.at[0].step,
    seek: (value) => {
      const { number: round, frames } = subject();
      player.goTo(round, Math.min(Math.round(value), frames.length - 1));
    },
  });
}
