// The chart of each side's chance of winning, with the review's marks on it.

import { countRounds, createChart, createLegendItem, createRoundLabels, locateStep } from "./charts.js";
import { getSideClass, svg } from "./dom.js";
import { getSide } from "./payload.js";
import { getPlayedValue, listActionSteps } from "./review.js";
import { describeMistake, MARKS } from "./review-text.js";

const MARK_RADII = { inaccuracy: 3.5, mistake: 7, blunder: 8.5 };

/** Returns a `side` and its `points` for each line. A point has a `round`, `step` and `chance`. */
function getLines({ review, game, payload, viewpoint }) {
  // The outlook sees every hand. One seat has only its own estimate at each of its decisions.
  if (viewpoint !== null) {
    const points = review.decisions.map((each) => ({ ...each, ...getPlayedValue(each) }));
    return [{ side: getSide(payload, viewpoint), points }];
  }
  return game.sides.map((_, side) => {
    const points = (review.data?.rounds ?? []).flatMap(({ round, chances }) => {
      const steps = [0, ...listActionSteps(game.rounds[round - 1])];
      return chances.map((row, index) => ({ round, step: steps[index], chance: row[side] }));
    });
    return { side, points };
  });
}

function createMarker(state, decision, x, y) {
  const { mark } = decision;
  const onclick = (event) => {
    event.stopPropagation();
    state.review.goTo(decision);
  };
  return svg(
    "g",
    { class: "v-chart-mark", "data-mark": mark, transform: `translate(${x} ${y})`, onclick },
    svg("title", {}, describeMistake(state, decision)),
    svg("circle", { r: MARK_RADII[mark] }),
    mark !== "inaccuracy" && svg("text", { y: 3.5, "text-anchor": "middle" }, MARKS[mark].symbol),
  );
}

function plot(state) {
  const { review, knownGame: game, payload, viewpoint } = state;
  const lines = getLines(state);
  // With two sides, one line says it all: the area above or below even has the leader's colour.
  const isDuel = lines.length === 2;
  const xMax = countRounds(game);
  const drawMarks = (x, y, width) => {
    const place = ({ round, step, chance }) => [
      x(locateStep(game.rounds[round - 1], step)),
      y(100 * chance),
    ];
    const drawLine = ({ side, points }) => {
      const classes = `v-line ${isDuel ? "v-chance-line" : getSideClass(game, side)}`;
      return svg("polyline", { class: classes, points: points.flatMap(place).join(" ") });
    };
    const drawArea = ({ side }) => {
      const clamp = side === 0 ? Math.max : Math.min;
      const edge = lines[0].points.map((each) => place({ ...each, chance: clamp(each.chance, 0.5) }));
      const corners = edge.length > 0 ? [edge.at(-1), edge[0]].map(([left]) => [left, y(50)]) : [];
      const points = [...edge, ...corners].join(" ");
      return svg("polygon", { class: `v-area ${getSideClass(game, side)}`, points });
    };
    const drawMarker = (decision) => {
      const line = isDuel ? lines[0] : lines.find(({ side }) => side === getSide(payload, decision.seat));
      const isAt = ({ round, step }) => round === decision.round && step === decision.step;
      return createMarker(state, decision, ...place(line.points.find(isAt)));
    };
    return [
      createRoundLabels(x, xMax, width),
      isDuel ? [lines.map(drawArea), drawLine(lines[0])] : lines.map(drawLine),
      review.mistakes.sort((a, b) => a.loss - b.loss).map(drawMarker),
    ];
  };
  const getSuffix = (side) => {
    if (viewpoint !== null) return `, as ${payload.places[viewpoint]} saw it`;
    return isDuel ? [" (above 50%)", " (below)"][side] : "";
  };
  return {
    xMax,
    yMin: 0,
    yMax: 100,
    yTicks: [0, 25, 50, 75, 100],
    unit: "%",
    drawMarks,
    legendItems: lines.map(({ side }) => createLegendItem(game, side, game.sides[side] + getSuffix(side))),
    description: "A chart of the chance of winning the game. The Review tab lists the mistakes.",
  };
}

export function createChanceChart(state) {
  const { rounds } = state.game;
  return createChart(state, {
    name: "chance",
    title: "Chance of winning",
    getInputs: () => state.review.inputs,
    plot: () => plot(state),
    getCursorValue: () => locateStep(state.knownRound, state.cursor.step),
    seek: (value) => {
      const round = rounds[Math.max(0, Math.min(Math.floor(value), rounds.length - 1))];
      const share = Math.min(value - round.number + 1, 1);
      state.goTo(round.number, Math.round(share * (round.frames.length - 1)));
    },
  });
}
