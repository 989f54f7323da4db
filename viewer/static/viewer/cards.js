// Draws the cards of one table. Each card keeps its element, so that CSS can animate its moves.

import { html } from "./dom.js";
import { createCard, drawCard } from "./felt.js";
import { placeCards } from "./layout.js";
import { canSeePrivate } from "./viewpoint.js";

export class CardLayer {
  element = html("div", { class: "v-cards" });
  #cardElements = new Map();
  #lastDrawn = new Map(); // How each element was last drawn, so that unchanged ones are skipped.

  constructor(payload, onCardClick) {
    this.payload = payload;
    const onclick = ({ currentTarget: { dataset } }) => dataset.card && onCardClick(dataset.card);
    for (const card of payload.games[0].rounds[0].deck) {
      this.#cardElements.set(card, createCard("div", { onclick }));
    }
    this.element.append(...this.#cardElements.values());
  }

  /** Puts the whole deck face down at a point, without animation, to be dealt from there. */
  stackAt([x, y]) {
    this.element.classList.add("v-motion-none");
    for (const card of this.#cardElements.keys()) {
      this.#drawCard({ card, pile: "stock", x, y }, 0, []);
    }
    this.element.getBoundingClientRect(); // This forces a layout, so the next move starts here.
  }

  /**
   * Draws the cards, and returns their placements. `motion` is "none" after a jump, "deal",
   * "collect" when a trick is taken away, or "move". `choice` has a `seat` and its `legal` cards.
   */
  draw(layout, { round, frame }, viewpoint, { motion, choice }) {
    this.element.className = `v-cards v-motion-${motion}`;
    const marksLegal = choice?.legal.length > 0 && canSeePrivate(viewpoint, choice.seat);
    const placements = placeCards(layout, this.payload, round, frame, viewpoint);
    this.element.hidden = placements.length === 0;
    placements.forEach((placement, order) => {
      const { card, pile, seat, isFaceUp } = placement;
      const classes = [];
      if (marksLegal && pile === `hand-${choice.seat}`) {
        classes.push(choice.legal.includes(card) ? "v-legal" : "v-illegal");
      }
      if (pile === "trick" && seat === frame.winner) classes.push("v-winning");
      const receiver = frame.received.findIndex((cards) => cards.includes(card));
      if (isFaceUp && pile === `hand-${receiver}`) classes.push("v-received");
      this.#drawCard(placement, order, classes);
    });
    return placements;
  }

  #drawCard(placement, order, classes) {
    const { card, elementKey = card, pile, x, y, isFaceUp, tilt = 0 } = placement;
    const appearance = [card, pile, x, y, isFaceUp, tilt, order, classes].join();
    if (this.#lastDrawn.get(elementKey) === appearance) return;
    this.#lastDrawn.set(elementKey, appearance);
    drawCard(this.#cardElements.get(elementKey), placement, order, classes);
  }
}
