// Puts the game into sentences, for the line under the table and for screen readers.

import { formatNumber, formatSigned, pluralise } from "../viewer/formatting.js";
import { countTricks, formatBid, getCurrentPlays, getTalk, getTrickPlays } from "./round.js";

const CHOICE_NAMES = {
  look: "look at your cards",
  blind_nil: "bid blind nil",
  keep: "keep this card",
  discard: "discard this card",
  no: "do not bid nil",
  nil: "bid nil",
};

const joinSentences = (...sentences) => sentences.flat().filter(Boolean).join(" ");
const nameCard = ({ config }, card) => `the ${config.card_names[card]}`;
const listCards = (state, cards) => cards.map((card) => nameCard(state, card)).join(" and ");

function describeOwnMove(state, { type, action, view }) {
  if (type === "draw") {
    const taken = nameCard(
      state,
      view.hand.find((card) => !state.view.hand.includes(card)),
    );
    return `You take ${taken} and discard ${nameCard(state, view.discards.at(-1))}.`;
  }
  if (type === "play" || type === "pass") return `You ${type} ${nameCard(state, action)}.`;
  if (type === "sure" || type === "maybe") return `You say “${action} ${type}”.`;
  return type === "bid" ? `You bid ${action || "nil"}.` : `You ${CHOICE_NAMES[action]}.`;
}

/** Describes a frame that is about to be shown, so `state.view` is still the one before it. */
export function describeFrame(state, frame) {
  const { seating, seat: ownSeat } = state;
  const { type, seat, text, view } = frame;
  if (type === "jump") return "The game has moved on.";
  if (type === "deal") return text;
  const winner = frame.trick_ended ? view.last_trick.winner : null;
  const hasReceived = type === "pass" && seat === seating.partner && view.received;
  return joinSentences(
    seat === ownSeat && describeOwnMove(state, frame),
    hasReceived && `Your partner passes you ${listCards(state, view.received)}.`,
    seat !== ownSeat && !hasReceived && `${seating.getName(seat)} ${text}.`,
    view.spades_broken && !state.view.spades_broken && "Spades are broken.",
    winner !== null &&
      `${seating.getName(winner)} ${winner === ownSeat ? "take" : "takes"} the trick.`,
  );
}

export function describeRequest(state) {
  const { request, view, table } = state;
  switch (request.type) {
    case "play":
      return view.trick.length > 0 ? "Your turn. Play a card." : "Your turn. Lead a card.";
    case "pass":
      return `Choose ${pluralise(state.cardsToPass, "card")} to pass to your partner.`;
    case "draw":
      return `Keep ${nameCard(state, request.card)}?`;
    case "blind":
      return "Bid nil without seeing your cards?";
    case "sure":
      return "How many tricks are you sure to take?";
    case "maybe":
      return "How many more might you take?";
    case "nil":
      return "Do you bid nil?";
    default:
      return `How many tricks will ${table.rules.team_bidding ? "your side" : "you"} take?`;
  }
}

export function describeHint(state) {
  const { hint, request, table } = state;
  const isCard = hint in state.config.card_names;
  const advice = isCard
    ? `${request.type} ${nameCard(state, hint)}`
    : (CHOICE_NAMES[hint] ?? (request.type === "bid" ? `bid ${hint || "nil"}` : `say ${hint}`));
  return `Hint from ${table.hint.bot}: ${advice}.`;
}

/** Says what the other seats have bid or said so far. */
export function describeBids({ view, seating, seat: ownSeat }) {
  return joinSentences(
    view.bids.map((_, seat) => {
      const [bid, talk] = [formatBid(view, seat), getTalk(view, seat).join(", ")];
      const name = seat === seating.partner ? "Your partner" : seating.getName(seat);
      if (bid) return `${name} bid ${bid}.`;
      return talk && (seat === ownSeat || seat === seating.partner) && `${name} said ${talk}.`;
    }),
  );
}

function describePlays(state, plays) {
  const describe = ({ seat, card }) =>
    `${state.seating.getName(seat)}: ${state.config.card_names[card]}.`;
  return joinSentences(plays.map(describe));
}

export function describeTrick(state) {
  const plays = getCurrentPlays(state.view);
  return plays.length > 0
    ? `On the table. ${describePlays(state, plays)}`
    : "No card has been led.";
}

export function describeLastTrick(state) {
  const { last_trick: trick, bids } = state.view;
  if (!trick) return "No trick has been taken in this round.";
  const plays = describePlays(state, getTrickPlays(trick, bids.length));
  return `Last trick. ${plays} ${state.seating.getName(trick.winner)} took it.`;
}

export function describeHand(state) {
  const { hand = [], received = [] } = state.view;
  if (hand.length === 0) return "You have no cards to look at.";
  return joinSentences(
    `You hold ${hand.map((card) => state.config.card_names[card]).join(", ")}.`,
    received.length > 0 && `Your partner passed you ${listCards(state, received)}.`,
  );
}

export function describeSeats({ view, seating }) {
  const describe = (_, seat) => {
    const name = seating.getName(seat) + (seat === seating.partner ? ", your partner" : "");
    const said = formatBid(view, seat)
      ? `bid ${formatBid(view, seat)}`
      : getTalk(view, seat).join(", ");
    return `${name}: ${said || "no bid"}, took ${view.tricks[seat]}.`;
  };
  return joinSentences(view.bids.map(describe));
}

export function describeScores({ view, seating }) {
  const describe = (name, side) =>
    `${name}: ${formatNumber(view.scores[side])} points, ${pluralise(view.bags[side], "bag")}, ` +
    `bid ${view.contracts[side]}, took ${countTricks(view, seating.sideSeats[side])}.`;
  return joinSentences(`Round ${view.round}.`, seating.sides.map(describe));
}

export function describeSummary(seating, { round, sides }) {
  const describe = ({ arithmetic, points, score }, side) =>
    `${seating.sides[side]} ${arithmetic}. ` +
    `That is ${formatSigned(points)}, for ${formatNumber(score)} in all.`;
  return joinSentences(`Round ${round} is over.`, sides.map(describe));
}

export function describeOutcome({ table: { result, comparison }, seating, isTry }) {
  if (!result) return isTry ? "This try is closed." : "This game was abandoned.";
  if (comparison) return "The deal is over.";
  if (seating.ownSide === null) return "The game is over.";
  if (result.ranks[seating.ownSide] > 1) {
    const place = ["second", "third", "fourth"][result.ranks[seating.ownSide] - 2];
    return result.ranks.length > 2 ? `You came ${place}.` : "You lost.";
  }
  return result.ranks.filter((rank) => rank === 1).length > 1
    ? "You share first place."
    : "You won!";
}

export function describeFinalScores({ table: { result }, seating }) {
  const sides = [...seating.sides.keys()].sort((a, b) => result.ranks[a] - result.ranks[b]);
  const scores = sides.map((side) => `${seating.sides[side]} ${formatNumber(result.scores[side])}`);
  const limit = result.reason === "max_rounds" && "The game reached its limit of rounds.";
  return joinSentences(`Final score: ${scores.join(", ")}.`, limit);
}
