// Describes the table in words, for screen readers.

import { html } from "./dom.js";
import { describeFrame, describePosition, pluralise } from "./formatting.js";
import { getVerdict } from "./review.js";
import { explainVerdict, nameVerdict } from "./review-text.js";
import { canSeeHand, canSeePrivate } from "./viewpoint.js";

const listCards = (payload, cards) => cards.map((card) => payload.card_names[card]).join(", ");

function describeSeat(payload, game, frame, seat, viewpoint) {
  const [hand, discards] = [frame.hands[seat], frame.discards[seat]];
  const bid = frame.bids[seat] ? `has bid ${frame.bids[seat]}` : "has not bid";
  const tricks = pluralise(frame.tricks[seat], "trick");
  const showsHand = hand.length > 0 && canSeeHand(viewpoint, seat, frame);
  const showsDiscards = discards.length > 0 && canSeePrivate(viewpoint, seat);
  const sentences = [
    `${payload.places[seat]} (${game.seats[seat]}) ${bid} and has taken ${tricks}.`,
    `It holds ${showsHand ? `the ${listCards(payload, hand)}` : pluralise(hand.length, "card")}.`,
    showsDiscards && `It has discarded the ${listCards(payload, discards)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export function createTableDescription(payload, game, { frame }, viewpoint) {
  const { places: directions, card_names: cardNames } = payload;
  const lines = directions.map((_, seat) => describeSeat(payload, game, frame, seat, viewpoint));
  if (frame.trick.length > 0) {
    const plays = frame.trick.map(
      ([seat, card]) => `${directions[seat]} played the ${cardNames[card]}`,
    );
    lines.push(`In this trick, ${plays.join(", ")}.`);
  }
  if (frame.due !== null && canSeePrivate(viewpoint, frame.due)) {
    const [direction, offered] = [directions[frame.due], payload.draw && frame.stock[0]];
    if (offered) lines.push(`${direction} is offered the ${cardNames[offered]}.`);
    if (frame.legal.length > 0) {
      lines.push(`${direction} may choose from the ${listCards(payload, frame.legal)}.`);
    }
  }
  return html("ul", {}, lines.map((line) => html("li", {}, line)));
}

function describeMark({ payload, review, viewpoint }, game, cursor) {
  const verdict = getVerdict(review.getShown(game), cursor, viewpoint);
  return verdict?.mark && `${nameVerdict(verdict)}. ${explainVerdict(payload, verdict)}`;
}

/** Creates a live region that announces each action and, after a jump, the new position. */
export function createAnnouncer(state) {
  const element = html("p", { class: "v-visually-hidden", role: "status" });
  let { index: lastIndex, viewpoint: lastViewpoint } = state;
  state.subscribe(() => {
    // The last announcement may name a card that a new viewpoint does not see.
    if (state.index === lastIndex && state.viewpoint === lastViewpoint) return;
    const hasJumped = state.index !== lastIndex + 1;
    [lastIndex, lastViewpoint] = [state.index, state.viewpoint];
    const describe = (cursor, gameIndex) => [
      state.comparedGame && `Table ${state.games[gameIndex].table}:`,
      cursor.isGameOver ? "The game is over." : hasJumped && `${describePosition(cursor)}.`,
      !cursor.isGameOver && describeFrame(state.payload, cursor.frame, state.viewpoint),
      !cursor.isGameOver && describeMark(state, state.games[gameIndex], cursor),
    ];
    element.textContent = state.position.cursors.flatMap(describe).filter(Boolean).join(" ");
  });
  return element;
}
