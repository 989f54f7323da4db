// Draws the cards. The player's own are buttons, and the rest are only a picture.

import { html } from "../viewer/dom.js";
import { createCard, drawCard } from "../viewer/felt.js";
import { TILT_DEGREES } from "../viewer/layout.js";
import { placeBacks, placeHand } from "./layout.js";

// A card that leaves the table is removed once it has had time to slide away.
const LEAVE_MS = 600;

/** Adds a card at a point, so that drawing it somewhere else slides it from there. */
function addCardAt(parent, element, [x, y]) {
  drawCard(element, { pile: "new", x, y, isFaceUp: false }, 0, []);
  parent.append(element);
  element.getBoundingClientRect();
  return element;
}

export class Hand {
  element = html("div", { class: "t-hand", role: "group", "aria-label": "Your cards" });
  #buttons = new Map();
  #slots = [];
  #dealt = { round: null, cards: [] };

  constructor(state) {
    this.state = state;
  }

  /** Returns the place in the hand that a card has, or had before it was played. */
  getSlot(card) {
    const slot = this.#slots.find((each) => each.card === card);
    return slot && [slot.x, slot.y];
  }

  draw(layout) {
    const { view, pending, seating } = this.state;
    const { hand = [], round, decision } = view;
    // Played cards leave their gaps, so that no card moves away from under the player's finger.
    const isPlaying = decision === "play" && round === this.#dealt.round;
    if (!isPlaying) this.#dealt = { round: decision === "play" ? round : null, cards: hand };
    this.#slots = placeHand(layout, this.#dealt.cards);
    const isHeld = (card) => hand.includes(card) && !pending?.actions.includes(card);
    const held = this.#slots.filter((slot) => isHeld(slot.card));
    for (const card of this.#buttons.keys()) if (!isHeld(card)) this.#remove(card);

    const source =
      "discards" in view ? layout.offer : layout.nameplates[seating.positions[view.dealer]];
    for (const { card } of held) if (!this.#buttons.has(card)) this.#add(card, source);
    held.forEach((slot, order) => {
      // Screen readers follow the order of the elements.
      const [button, inItsPlace] = [this.#buttons.get(slot.card), this.element.children[order]];
      if (button !== inItsPlace) this.element.insertBefore(button, inItsPlace);
    });
    this.element.getBoundingClientRect();
    held.forEach((slot, order) => this.#drawButton(slot, order));
    // The hand is one stop for the Tab key, and the arrow keys move within it.
    const buttons = [...this.element.children];
    const stop = buttons.find((each) => each === document.activeElement) ?? this.firstChoice;
    for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  }

  get firstChoice() {
    return this.element.querySelector(".v-legal") ?? this.element.firstElementChild;
  }

  #add(card, source) {
    const onclick = this.state.onSingleClick(() => this.state.chooseCard(card));
    const button = createCard("button", { type: "button", onclick });
    this.#buttons.set(card, addCardAt(this.element, button, source));
  }

  #remove(card) {
    const button = this.#buttons.get(card);
    if (button === document.activeElement)
      this.element.closest("[tabindex]").focus({ preventScroll: true });
    button.remove();
    this.#buttons.delete(card);
  }

  #drawButton(slot, order) {
    const { request, view, selected, hint, config } = this.state;
    const [{ card }, button] = [slot, this.#buttons.get(slot.card)];
    const isChoosing = ["play", "pass"].includes(request?.type);
    const isLegal = isChoosing && request.legal.includes(card);
    const isReceived = view.received?.includes(card) && !view.last_trick;
    const classes = [
      isChoosing && (isLegal ? "v-legal" : "v-illegal"),
      selected.includes(card) && "t-selected",
      isReceived && "v-received",
      hint === card && "t-hinted",
    ];
    drawCard(button, { ...slot, pile: "hand", isFaceUp: true }, order, classes.filter(Boolean));
    const notes = [isReceived && "from your partner", hint === card && "suggested"];
    button.ariaLabel = [config.card_names[card], ...notes.filter(Boolean)].join(", ");
    button.ariaDisabled = String(isChoosing && !isLegal);
    button.ariaPressed = request?.type === "pass" ? String(selected.includes(card)) : null;
  }
}

export class TableCards {
  element = html("div", { "aria-hidden": "true" });
  #elements = new Map();

  constructor(state, hand) {
    Object.assign(this, { state, hand });
  }

  draw(layout) {
    const placements = [
      ...this.#placeHiddenCards(layout),
      ...this.#placeStock(layout),
      ...this.#placeTrick(layout),
    ];
    for (const key of this.#elements.keys()) {
      if (!placements.some((placement) => placement.key === key)) this.#remove(key, layout);
    }
    placements.forEach((placement, order) => {
      const { key, from, isWinning } = placement;
      if (!this.#elements.has(key)) {
        const element = createCard("div", {});
        if (from) addCardAt(this.element, element, from);
        else this.element.append(element);
        this.#elements.set(key, element);
      }
      drawCard(this.#elements.get(key), placement, order % 50, isWinning ? ["v-winning"] : []);
    });
  }

  #remove(key, layout) {
    const element = this.#elements.get(key);
    this.#elements.delete(key);
    const {
      view: { last_trick: lastTrick },
      seating,
    } = this.state;
    const { card, pile } = element.dataset;
    if (pile !== "trick" || !lastTrick?.cards.includes(card)) return element.remove();
    const [x, y] = layout.nameplates[seating.positions[lastTrick.winner]];
    drawCard(element, { card, pile: "collected", x, y, isFaceUp: true }, 0, []);
    setTimeout(() => element.remove(), LEAVE_MS);
  }

  #placeHiddenCards(layout) {
    const { view, seat: ownSeat, seating } = this.state;
    return view.hand_sizes.flatMap((count, seat) => {
      if (seat === ownSeat && view.hand.length > 0) return [];
      // Before a blind nil, the player's own cards lie face down too.
      const isOwn = seat === ownSeat || (ownSeat === null && seat === 0);
      const places = isOwn
        ? placeHand(layout, Array(count).fill("?S"))
        : placeBacks(layout, seating.positions[seat], count);
      const pile = isOwn ? "unseen" : "hidden";
      return places.map((place, i) => ({ ...place, key: `${seat}-${i}`, pile, isFaceUp: false }));
    });
  }

  #placeStock(layout) {
    const { view, pending } = this.state;
    if (view.decision !== "draw") return [];
    const place = ([x, y], more) => ({ x, y, ...more });
    const stock = place(layout.stock, { key: "stock", pile: "stock", isFaceUp: false });
    if (!view.card || pending) return [stock];
    const offer = { key: `offer-${view.card}`, card: view.card, pile: "offer", from: layout.stock };
    return [stock, place(layout.offer, { ...offer, isFaceUp: true })];
  }

  #placeTrick(layout) {
    const { seating, heldTrick } = this.state;
    return this.state.trick.map(({ seat, card }) => {
      const position = seating.positions[seat];
      const [x, y] = layout.trick[position];
      const from = this.hand.getSlot(card) ?? layout.nameplates[position];
      const [tilt, isWinning] = [TILT_DEGREES[position], heldTrick?.winner === seat];
      return { key: card, card, pile: "trick", x, y, isFaceUp: true, tilt, from, isWinning };
    });
  }
}
