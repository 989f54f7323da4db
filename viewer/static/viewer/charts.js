// The charts of the score and of the time per decision. Clicking a chart goes to that point.

import { createSideDot, getSideClass, html, onWidthChange, setChildren, svg } from "./dom.js";
import { describeAction, formatDuration, formatNumber } from "./formatting.js";
import { getSide } from "./payload.js";

const HEIGHT = 170;
const MIN_WIDTH = 200;
const MARGIN = { left: 50, right: 12, top: 12, bottom: 24 };
const MAX_GRID_INTERVALS = 5;
const MIN_LABEL_SPACING = 28;
// While the length of a game is unknown, its axis grows by this many rounds at a time.
const ROUNDS_PER_EXTENSION = 10;

/** Returns a function that maps `low` to `from` and `high` to `to`. */
const createLinearScale = (low, high, from, to) => (value) =>
  from + ((value - low) / (high - low || 1)) * (to - from);

/** Returns round whole numbers from `low` to `high`, at least `span / maxIntervals` apart. */
function getTicks(low, high, maxIntervals, span = high - low) {
  const power = 10 ** Math.floor(Math.log10(span / maxIntervals));
  const candidates = [1, 2, 5, 10].map((factor) => factor * power);
  const step = Math.max(1, candidates.find((candidate) => span / candidate <= maxIntervals));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * Creates a chart, and draws it again whenever one of `getInputs()` changes.
 * `plot()` returns the limits of the axes, the legend, and `drawMarks(x, y, width)`.
 * `getCursorValue()` and `seek(value)` work in the units of the x axis.
 */
export function createChart(state, { name, title, getInputs, plot, getCursorValue, seek }) {
  const canvas = svg("svg", { height: HEIGHT, role: "img" });
  const legend = html("span", { class: "v-legend" });
  const caption = html("figcaption", {}, html("b", {}, title), legend);
  const figure = html("figure", { class: "v-chart", "data-chart": name }, caption, canvas);
  const [top, bottom] = [MARGIN.top, HEIGHT - MARGIN.bottom];
  const cursorLine = svg("line", { class: "v-cursor", y1: top, y2: bottom });
  let drawnInputs, x, invertX;

  function draw() {
    drawnInputs = getInputs();
    const { xMax, yMin, yMax, yTicks, unit, drawMarks, legendItems, description } = plot();
    const right = Math.max(MIN_WIDTH, canvas.clientWidth) - MARGIN.right;
    const y = createLinearScale(yMin, yMax, bottom, top);
    x = createLinearScale(0, xMax, MARGIN.left, right);
    invertX = createLinearScale(MARGIN.left, right, 0, xMax);
    const grid = (yTicks ?? getTicks(yMin, yMax, MAX_GRID_INTERVALS)).map((value) => {
      const label = formatNumber(value) + unit;
      return [
        svg("path", { class: value ? "v-grid" : "v-axis", d: `M${x(0)} ${y(value)}H${right}` }),
        svg("text", { x: x(0) - 6, y: y(value) + 4, "text-anchor": "end" }, label),
      ];
    });
    canvas.setAttribute("aria-label", description);
    setChildren(canvas, grid, cursorLine, drawMarks(x, y, right - MARGIN.left));
    setChildren(legend, legendItems);
  }

  function update() {
    if (getInputs().some((input, i) => input !== drawnInputs?.[i])) draw();
    cursorLine.setAttribute("transform", `translate(${x(getCursorValue())})`);
  }

  const seekToMouse = (event) => seek(invertX(event.clientX - canvas.getBoundingClientRect().left));
  canvas.addEventListener("click", seekToMouse);
  canvas.addEventListener("mousemove", (event) => event.buttons === 1 && seekToMouse(event));
  onWidthChange(figure, () => {
    draw();
    update();
  });
  state.subscribe(update);
  return figure;
}

const createXLabel = (x, text) => svg("text", { x, y: HEIGHT - 6, "text-anchor": "middle" }, text);
export const createLegendItem = (game, side, text) =>
  html("span", {}, createSideDot(game, side), text);
const createLimitLine = (left, y, width) =>
  svg("path", { class: "v-limit-line", d: `M${left} ${y}h${width}` });

/** Returns how many steps a round has. While that is unknown, it is about one for each card. */
function countSteps({ frames, deck, isInProgress }) {
  return isInProgress ? Math.max(frames.length, deck.length) + 1 : frames.length;
}

/** Returns where a step is on an axis of rounds. */
export const locateStep = (round, step) =>
  round.number - 1 + step / Math.max(1, countSteps(round) - 1);

/** Returns the length of an axis of rounds. */
export function countRounds({ rounds, isInProgress }) {
  if (!isInProgress) return rounds.length;
  return Math.ceil(rounds.length / ROUNDS_PER_EXTENSION) * ROUNDS_PER_EXTENSION;
}

export function createRoundLabels(x, xMax, width) {
  const roundNumbers = getTicks(1, xMax, width / MIN_LABEL_SPACING, xMax);
  return roundNumbers.map((roundNumber) => createXLabel(x(roundNumber), roundNumber));
}

function plotScores({ target }, game) {
  const finished = game.rounds.filter((round) => !round.isInProgress);
  const scoresBySide = game.sides.map((_, side) => [
    0,
    ...finished.map((round) => round.frames.at(-1).scores[side]),
  ]);
  const xMax = countRounds(game);
  const markerRadius = xMax > 30 ? 2.5 : 4;
  const moments = game.moments.filter(({ round }) => round <= finished.length);
  const drawMarks = (x, y, width) => [
    createLimitLine(x(0), y(target), width),
    createRoundLabels(x, xMax, width),
    scoresBySide.map((scores, side) => {
      const points = scores.map((score, round) => `${x(round)},${y(score)}`).join(" ");
      return svg("polyline", { class: `v-line ${getSideClass(game, side)}`, points });
    }),
    moments.map(({ round, side, good, text }) => {
      const circle = { cx: x(round), cy: y(scoresBySide[side][round]), r: markerRadius };
      const classes = `v-marker ${getSideClass(game, side)} ${good ? "v-marker-good" : ""}`;
      return svg("circle", { class: classes, ...circle }, svg("title", {}, text));
    }),
  ];
  return {
    xMax,
    yMin: Math.min(...scoresBySide.flat()),
    yMax: Math.max(target, ...scoresBySide.flat()),
    unit: "",
    drawMarks,
    legendItems: game.sides.map((name, side) => createLegendItem(game, side, name)),
    description: "A chart of the scores after each round. The Scores tab has the numbers.",
  };
}

export function createScoreChart(state) {
  const { rounds } = state.game;
  return createChart(state, {
    name: "score",
    title: "Score by round",
    getInputs: () => [state.knownGame],
    plot: () => plotScores(state.payload, state.knownGame),
    getCursorValue: () => locateStep(state.knownRound, state.cursor.step),
    seek: (value) => {
      const round = rounds[Math.min(Math.round(value), rounds.length) - 1];
      state.goTo(round?.number ?? 1, round ? round.frames.length - 1 : 0);
    },
  });
}

export function createTimeChart(state) {
  const { game, payload } = state;
  const getSlowestMs = (actions) => Math.max(0, ...actions.map((action) => action.ms));

  function createBar(x, y, width, action) {
    const { seat, step, ms } = action;
    const height = Math.max(2, y(0) - y(ms));
    const box = { x: x(step) - width / 2, y: y(0) - height, width, height };
    const tooltip = svg("title", {}, `${describeAction(payload, action)}: ${formatDuration(ms)}`);
    const sideClass = getSideClass(game, getSide(payload, seat));
    return svg("rect", { class: `v-bar ${sideClass}`, ...box }, tooltip);
  }

  function plot(round) {
    const actions = round.frames
      .map(({ action }, step) => ({ ...action, step }))
      .filter(({ ms }) => ms !== undefined);
    const xMax = countSteps(round);
    const yMax = Math.max(2, getSlowestMs(actions));
    const drawMarks = (x, y, width) => [
      actions.map((action) => createBar(x, y, (0.7 * width) / xMax, action)),
      payload.move_ms <= yMax && createLimitLine(x(0), y(payload.move_ms), width),
      createXLabel(x(0) + width / 2, `Decisions in round ${round.number}`),
    ];
    const legendItems = game.sides.map((name, side) => {
      const own = actions.filter(({ seat }) => getSide(payload, seat) === side);
      const slowest = formatDuration(getSlowestMs(own));
      return own.length > 0 && createLegendItem(game, side, `${name}, slowest ${slowest}`);
    });
    const description = `A chart of the time that each decision took in round ${round.number}.`;
    return { xMax, yMin: 0, yMax, unit: " ms", drawMarks, legendItems, description };
  }

  return createChart(state, {
    name: "time",
    title: "Time per decision",
    getInputs: () => [state.knownRound],
    plot: () => plot(state.knownRound),
    getCursorValue: () => state.cursor.step,
    seek: (value) => {
      const { number, frames } = state.cursor.round;
      state.goTo(number, Math.min(Math.round(value), frames.length - 1));
    },
  });
}
