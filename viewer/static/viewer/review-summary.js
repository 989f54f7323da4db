// The Review tab's summary: each player's luck, bidding and play, and the costliest decisions.

import { createHint, createSideDot, createTableHead, createTextButton, html } from "./dom.js";
import { getSignClass, pluralise } from "./formatting.js";
import { getSide } from "./payload.js";
import { getPhase, isFinished, sortByLoss } from "./review.js";
import {
  createChoiceLabel,
  createMark,
  describeDecision,
  formatPoints,
  getAction,
  MARKS,
} from "./review-text.js";

const MAX_LISTED = 10;

/** Returns a cell with the points that were lost, which leads to the decision that lost most. */
function createLossCell(state, direction, decisions, phase) {
  const ranked = sortByLoss(decisions.filter((decision) => getPhase(decision) === phase));
  const total = formatPoints(-ranked.reduce((sum, { loss }) => sum + loss, 0));
  if (total === "0") return html("td", {}, total);
  const title = `Go to ${direction}’s costliest decision in the ${phase}`;
  return html("td", {}, createTextButton(() => state.review.goTo(ranked[0]), { title }, total));
}

function createPlayerRow(state, { seat, luck }) {
  const { review, payload, game, viewpoint } = state;
  const [direction, name] = [payload.places[seat], game.seats[seat]];
  const own = review.decisions.filter((decision) => decision.seat === seat);
  const isChosen = review.player === seat;
  const label = [createSideDot(game, getSide(payload, seat)), html("b", {}, direction), " ", name];
  const attributes = { title: `List only the mistakes of ${name}`, "aria-pressed": isChosen };
  const choose = () => review.setPlayer(isChosen ? null : seat);
  const counts = Object.keys(MARKS).map((mark) => {
    const count = own.filter((decision) => decision.mark === mark).length;
    return html("span", { "data-count": count }, createMark(mark), count);
  });
  const standIns = own.filter((decision) => getAction(state, decision).stand_in).length;
  // Luck is worked out from every hand.
  const luckText = viewpoint === null ? formatPoints(luck) : "–";
  return html(
    "tr",
    { "data-seat": seat },
    html(
      "th",
      { scope: "row" },
      viewpoint === null ? createTextButton(choose, attributes, label) : html("div", {}, label),
      html("div", { class: "v-mark-counts" }, counts),
      standIns > 0 && createHint(`Includes ${pluralise(standIns, "decision")} by a stand-in`),
    ),
    html("td", { class: viewpoint === null ? getSignClass(luck) : null }, luckText),
    ["bidding", "play"].map((phase) => createLossCell(state, direction, own, phase)),
  );
}

function createPlayerTable(state) {
  const { review, payload, viewpoint } = state;
  const rows = review.data.players
    .filter(({ seat }) => [null, seat].includes(viewpoint))
    .sort((a, b) => getSide(payload, a.seat) - getSide(payload, b.seat))
    .map((player) => createPlayerRow(state, player));
  const head = createTableHead("Player", "Luck", "Bidding", "Play");
  return html("table", { class: "v-players" }, head, html("tbody", {}, rows));
}

function createMistakeItem(state, decision) {
  const { mark, round, step, loss, best } = decision;
  const { stage } = state.game.rounds[round - 1].frames[step];
  const content = [
    createMark(mark),
    html("span", {}, describeDecision(state, decision)),
    html("b", {}, formatPoints(-loss)),
    html("small", {}, `Round ${round}, ${stage} · best: `, createChoiceLabel(decision, best)),
  ];
  return html("li", {}, createTextButton(() => state.review.goTo(decision), {}, content));
}

function createMistakeList(state) {
  const { review, payload, viewpoint } = state;
  const owner = payload.places[review.player];
  if (owner && !review.data.players.some(({ seat }) => seat === review.player)) {
    return createHint(`This review does not cover ${owner}.`);
  }
  const worst = sortByLoss(review.mistakes).slice(0, MAX_LISTED);
  if (worst.length === 0) {
    const isPartial = viewpoint !== null || !isFinished(review.data);
    const text = `The review found no mistakes${owner ? ` by ${owner}` : ""}`;
    return createHint(`${text}${isPartial ? " so far" : ""}.`);
  }
  return [
    html("h2", {}, owner ? `${owner}’s costliest decisions` : "The costliest decisions"),
    html("ol", { class: "v-mistakes" }, worst.map((each) => createMistakeItem(state, each))),
  ];
}

function explainTotals(state) {
  if (state.viewpoint === null) {
    return createHint(
      "All in points. Luck: how much better the side’s cards were than the others’. Bidding and " +
        "play: what the player gave away, judged only by what that seat knew. Losses that are " +
        "too small for a mark count too.",
    );
  }
  const showAll = createTextButton(() => state.setViewpoint(null), {}, "Show all hands");
  const direction = state.payload.places[state.viewpoint];
  const text = `These are the points that ${direction} has given away so far. `;
  return createHint([text, showAll, " for the whole game, the luck and the other players."]);
}

export function createSummary(state) {
  const key = Object.entries(MARKS).map(([mark, { name }]) =>
    html("span", {}, createMark(mark), name),
  );
  return [
    createPlayerTable(state),
    html("p", { class: "v-mark-key", "aria-hidden": "true" }, key),
    explainTotals(state),
    createMistakeList(state),
  ];
}
