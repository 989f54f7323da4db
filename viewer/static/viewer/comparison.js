// Compares two tables' play of the same deal: where they diverge, and the points that they score.

import { createButton, html, keepDrawn } from "./dom.js";
import { formatSigned, getSignClass } from "./formatting.js";
import { findDivergences, getDecision } from "./timeline.js";

const DIVERGENCE_TITLES = ["The first decision that differs", "The first card that differs"];
const FAULT_TITLES = ["The tables diverge at a fault", "The card play diverges at a fault"];

function createDivergenceButton(state, rounds, steps, index) {
  const decisions = rounds.map((round, gameIndex) => getDecision(round, steps[gameIndex]));
  const lines = state.games.map((game, gameIndex) => {
    const { seat, deed } = decisions[gameIndex];
    const subject = `${game.seats[seat]} (${state.payload.places[seat]})`;
    return html("span", {}, `Table ${game.table}: ${subject} `, html("b", {}, deed));
  });
  const titles = decisions.some(({ type }) => type === "fault") ? FAULT_TITLES : DIVERGENCE_TITLES;
  const onclick = () => state.goTo(rounds[0].number, steps[0]);
  const attributes = { class: "v-difference", "data-step": steps[0], onclick };
  return createButton(attributes, html("small", {}, titles[index]), lines);
}

function createDivergences(state, rounds) {
  const createNotice = (text) => html("p", { class: "v-difference" }, text);
  if (!rounds.every(Boolean)) return createNotice("Only one table played this round.");
  const divergences = findDivergences(...rounds);
  if (divergences.length > 0) {
    return divergences.map((steps, index) => createDivergenceButton(state, rounds, steps, index));
  }
  return createNotice(
    state.viewpoint === null
      ? "Both tables made the same decisions in this round."
      : `So far in this round, ${state.payload.places[state.viewpoint]} has seen no difference.`,
  );
}

function createPointsSummary({ games }, rounds, roundNumber) {
  const lines = games.map((game, gameIndex) => {
    const round = rounds[gameIndex];
    const scores = round?.sheet?.map(({ points }, side) => [
      side > 0 && ", ",
      `${game.sides[side]} `,
      html("b", { class: getSignClass(points) }, formatSigned(points)),
    ]);
    const reason = round?.isInProgress
      ? "not scored yet"
      : "the game ended before this round was scored";
    return html("span", {}, `Table ${game.table}: `, scores ?? reason);
  });
  const title = html("small", {}, `Points in round ${roundNumber}`);
  return html("p", { class: "v-difference" }, title, lines);
}

function createContent(state) {
  const { loadError, comparedGame, knownGames, position } = state;
  if (loadError) return html("p", { class: "v-difference", role: "alert" }, loadError);
  if (!comparedGame) return null;
  const rounds = knownGames.map((game) => game.rounds[position.roundIndex]);
  const roundNumber = position.roundIndex + 1;
  return [createDivergences(state, rounds), createPointsSummary(state, rounds, roundNumber)];
}

export function createComparison(state) {
  const element = html("div", { class: "v-comparison", tabindex: -1 });
  const getInputs = () =>
    state.comparedGame ? [state.position.roundIndex, ...state.knownGames] : [state.loadError];
  keepDrawn(state, element, getInputs, () => createContent(state));
  state.subscribe(() => {
    element.hidden = !element.hasChildNodes();
    for (const button of element.querySelectorAll("button")) {
      button.ariaCurrent = String(Number(button.dataset.step) === state.cursor.step);
    }
  });
  return element;
}
