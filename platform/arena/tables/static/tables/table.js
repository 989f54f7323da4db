// Draws the scores, and the felt with its seats, its cards and the last trick.

import {
  getSideClass,
  html,
  keepDrawn,
  onWidthChange,
  setChildren,
  setCssVariables,
} from "../viewer/dom.js";
import { createNameplate, createScoreBox, placeAt } from "../viewer/felt.js";
import { createCardLabel } from "../viewer/formatting.js";
import { groupBySuit } from "../viewer/layout.js";
import { Hand, TableCards } from "./cards.js";
import { createFeltPanel } from "./decisions.js";
import { chooseLayout } from "./layout.js";
import { describeLastTrick, describeSeats, describeTrick } from "./narration.js";
import { countTricks, formatBid, getTrickPlays } from "./round.js";

export class Table {
  #layout = null;
  #scores = html("div", { class: "v-scores" });
  #seats = html("div", { "aria-hidden": "true" });
  #description = html("div", { class: "v-visually-hidden" });

  constructor(state) {
    this.state = state;
    this.hand = new Hand(state);
    this.cards = new TableCards(state, this.hand);
    const getInputs = () => [
      state.request?.id,
      state.hint,
      state.selected.join(),
      state.summary,
      state.isOver,
    ];
    this.panel = keepDrawn(state, html("div"), getInputs, () => createFeltPanel(state));
    const layers = [
      this.#description,
      this.cards.element,
      this.#seats,
      this.hand.element,
      this.panel,
    ];
    const attributes = { role: "group", "aria-label": "Card table", tabindex: -1 };
    this.felt = html("div", { class: "v-felt", ...attributes }, layers);
    this.felt.addEventListener("click", ({ target }) => {
      if (!state.summary && !target.closest("button")) state.skipWait();
    });
    this.element = html("div", { class: "v-table" }, this.#scores, this.felt);
    onWidthChange(this.felt, (width) => {
      this.#layout = chooseLayout(width);
      this.draw();
    });
  }

  draw() {
    const { state } = this;
    const layout = (this.#layout ??= chooseLayout(this.felt.clientWidth));
    this.felt.dataset.layout = layout.name;
    setCssVariables(this.felt, { height: layout.height, "card-width": layout.cardWidth, speed: 1 });
    this.hand.draw(layout);
    this.cards.draw(layout);
    setChildren(
      this.#scores,
      state.seating.sides.map((_, side) => createScore(state, side)),
    );
    setChildren(
      this.#seats,
      state.table.seats.map((_, seat) => createSeat(state, layout, seat)),
      createLastTrick(state) ?? createDiscards(state),
      createRoundFacts(state),
    );
    const sentences = [describeSeats(state), describeLastTrick(state), describeTrick(state)];
    // A screen reader loses its place in text that is replaced.
    if (this.#description.textContent === sentences.join("")) return;
    setChildren(
      this.#description,
      sentences.map((sentence) => html("p", {}, sentence)),
    );
  }
}

function createScore({ view, seating, sheet }, side) {
  const seats = seating.sideSeats[side];
  const scored = sheet.find(({ round }) => round === view.round)?.sides[side];
  return createScoreBox({
    side,
    sideClass: getSideClass(seating, side),
    name: seating.sides[side],
    score: scored?.score ?? view.scores[side],
    contract: seats.some((seat) => formatBid(view, seat)) ? view.contracts[side] : null,
    tricks: seats.length > 1 ? countTricks(view, seats) : null,
    bags: scored?.bags ?? view.bags[side],
  });
}

function createSeat(state, layout, seat) {
  const { view, seating, table, heldTrick, pending } = state;
  const { name, stand_in: standIn } = table.seats[seat];
  const isDue =
    view.due === seat && !pending && !state.isOver && (!heldTrick || seat === state.seat);
  const nameplate = createNameplate({
    seat,
    direction: seating.directions[seat],
    name: seat === state.seat ? "You" : name,
    classes: `${getSideClass(seating, seating.getSide(seat))} ${isDue ? "v-to-act" : ""}`,
    bid: formatBid(view, seat),
    isNil: view.nils.includes(seat),
    tricks: view.tricks[seat],
    isDealer: view.dealer === seat,
  });
  if (standIn) nameplate.append(html("span", { class: "t-stand-in" }, "stand-in"));
  const position = seating.positions[seat];
  const speech = state.trick.length === 0 && !view.last_trick && view.bubbles[seat];
  return [
    placeAt(nameplate, layout.nameplates[position]),
    speech &&
      placeAt(html("div", { class: "v-speech-bubble" }, speech), layout.speechBubbles[position]),
  ];
}

/** The cards lie as they lay on the table, and the winning one is marked. */
function createLastTrick({ view, seating, heldTrick, trickBefore }) {
  const trick = heldTrick ? trickBefore : view.last_trick;
  if (!trick) return null;
  const cards = getTrickPlays(trick, view.bids.length).map(({ seat, card }) => {
    const label = createCardLabel(card);
    label.dataset.position = seating.positions[seat];
    label.classList.toggle("t-won", seat === trick.winner);
    return label;
  });
  return html("div", { class: "t-corner t-last-trick" }, html("p", {}, "Last trick"), cards);
}

function createDiscards({ view }) {
  if (!view.discards?.length) return null;
  const labels = groupBySuit(view.discards, true).flat().map(createCardLabel);
  return html("div", { class: "t-corner t-discards" }, html("p", {}, "Your discards"), labels);
}

function createRoundFacts({ view, table }) {
  const facts = [
    html("b", {}, `Round ${view.round}`),
    table.deal ? "One deal" : `Game to ${table.rules.target}`,
    view.spades_broken && "Spades broken",
    view.decision === "draw" && `${view.stock} cards left`,
  ];
  return html(
    "div",
    { class: "t-corner t-facts" },
    facts.filter(Boolean).map((fact) => html("p", {}, fact)),
  );
}
