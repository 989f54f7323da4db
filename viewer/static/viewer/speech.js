// The table in words, for a screen reader.

import { html } from "./dom.js";
import { count, knows, narration, whereabouts } from "./words.js";

export function describeTable(story, game, { frame }, viewpoint) {
  const names = (cards) => cards.map((card) => story.card_names[card]).join(", ");
  const seats = story.places.map((place, seat) => {
    const hand = frame.hands[seat];
    const open = viewpoint === null || (viewpoint === seat && !frame.unseen.includes(seat));
    const holds = open && hand.length > 0 ? names(hand) : count(hand.length, "card");
    const bid = frame.bids[seat] ? `bid ${frame.bids[seat]}` : "no bid";
    const discards = knows(viewpoint, seat) && names(frame.discards[seat]);
    const facts = `${bid}, ${count(frame.tricks[seat], "trick")} taken. Holds ${holds}.`;
    return [`${place}, ${game.seats[seat]}: ${facts}`, discards && `Discarded ${discards}.`];
  });
  const trick = frame.trick.map(([seat, card]) => `${story.places[seat]} ${names([card])}`);
  const choices = knows(viewpoint, frame.due) ? frame.legal : [];
  const offer = story.draw && knows(viewpoint, frame.due) && names(frame.stock.slice(0, 1));
  const lines = [
    ...seats.map((parts) => parts.filter(Boolean).join(" ")),
    trick.length > 0 && `In the trick: ${trick.join(", ")}.`,
    offer && `${story.places[frame.due]} is offered the ${offer}.`,
    choices.length > 0 && `${story.places[frame.due]} may choose from ${names(choices)}.`,
  ];
  const items = lines.filter(Boolean).map((line) => html("li", {}, line));
  return html("ul", {}, items);
}

/** Reads out each action, and after a jump also where in the game it is. */
export function announcer(player) {
  const element = html("p", { class: "v-hidden v-announcer", role: "status" });
  let last = player.index;
  player.subscribe(() => {
    if (player.index === last) return;
    const jumped = player.index !== last + 1;
    last = player.index;
    const say = ({ round, frame, over }, slot) => [
      player.beside && `Table ${player.games[slot].table}:`,
      over ? "The game is over." : jumped && `${whereabouts(round, frame)}.`,
      !over && narration(player.story, frame, player.viewpoint),
    ];
    element.textContent = player.position.at.flatMap(say).filter(Boolean).join(" ");
  });
  return element;
}
