// Compares two tables' play of the same deal: where they diverge, and the points that they score.

import { createButton, html, setChildren } from "./dom.js";
import { formatSigned, getActionPhrase, getSignClass } from "./formatting.js";

const DIVERGENCE_TITLES = ["The first decision that differs", "The first card that differs"];

function createDivergenceButton(state, roundNumber, steps, title) {
  const { payload, games, viewpoint } = state;
  const lines = games.map((game, gameIndex) => {
    const { action } = game.rounds[roundNumber - 1].frames[steps[gameIndex]];
    const subject = `${game.seats[action.seat]} (${payload.places[action.seat]})`;
    const phrase = html("b", {}, getActionPhrase(action, viewpoint));
    return html("span", {}, `Table ${game.table}: ${subject} `, phrase);
  });
  const onclick = () => state.goTo(roundNumber, steps[0]);
  const attributes = { class: "v-difference", "data-step": steps[0], onclick };
  return createButton(attributes, html("small", {}, title), lines);
}

function createDivergences(state, roundNumber) {
  const divergences = state.getDivergences(roundNumber);
  if (divergences.length > 0) {
    return divergences.map((steps, index) =>
      createDivergenceButton(state, roundNumber, steps, DIVERGENCE_TITLES[index]),
    );
  }
  const text = state.games.every((game) => game.rounds[roundNumber - 1])
    ? "Both tables made the same decisions in this round."
    : "Only one table played this round.";
  return html("p", { class: "v-difference" }, text);
}

function createPointsSummary(state, roundNumber) {
  const lines = state.games.map((game) => {
    const scores = game.rounds[roundNumber - 1]?.sheet?.map(({ points }, side) => [
      side > 0 && ", ",
      `${game.sides[side]} `,
      html("b", { class: getSignClass(points) }, formatSigned(points)),
    ]);
    const text = scores ?? "the game ended before this round was scored";
    return html("span", {}, `Table ${game.table}: `, text);
  });
  const title = html("small", {}, `Points in round ${roundNumber}`);
  return html("p", { class: "v-difference" }, title, lines);
}

export function createComparison(state) {
  const element = html("div", { class: "v-comparison" });
  let drawnKey = null;
  state.subscribe(() => {
    const { comparedGame, loadError } = state;
    element.hidden = !comparedGame && !loadError;
    if (loadError && drawnKey !== loadError) {
      drawnKey = loadError;
      setChildren(element, html("p", { class: "v-difference", role: "alert" }, loadError));
    }
    if (!comparedGame) return;
    const roundNumber = state.position.roundIndex + 1;
    const key = `${roundNumber} ${comparedGame.table} ${state.viewpoint}`;
    if (key !== drawnKey) {
      drawnKey = key;
      const divergences = createDivergences(state, roundNumber);
      setChildren(element, divergences, createPointsSummary(state, roundNumber));
    }
    for (const button of element.querySelectorAll("button")) {
      button.ariaCurrent = String(Number(button.dataset.step) === state.cursor.step);
    }
  });
  return element;
}
