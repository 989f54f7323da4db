// Draws one table: the sides' scores, the felt with its seats and cards, and a caption.

import { CardLayer } from "./cards.js";
import { getSideClass, html, onWidthChange, setChildren, setCssVariables } from "./dom.js";
import { createNameplate, createScoreBox, createSummaryLines, placeAt } from "./felt.js";
import { describeFrame, describePosition, formatDuration } from "./formatting.js";
import { chooseLayout, DISCARD_DIRECTIONS } from "./layout.js";
import { getSide } from "./payload.js";
import { getRoundDecisions, getVerdict } from "./review.js";
import { createBidMark, createCardLabels } from "./review-felt.js";
import { createVerdictLine, isCardChoice } from "./review-text.js";
import { createTableDescription } from "./screen-reader.js";
import { canSeePrivate } from "./viewpoint.js";

export class Table {
  #lastDrawn = null;
  #layout = null;
  #title = html("p", { class: "v-table-title" });
  #scores = html("div", { class: "v-scores" });
  #seats = html("div", { class: "v-seats" });
  #caption = html("div", { class: "v-caption" });
  #description = html("div", { class: "v-visually-hidden v-description" });

  /** `gameIndex` is 0 for the first game, and 1 for the game that it is compared with. */
  constructor(state, gameIndex) {
    Object.assign(this, { state, gameIndex, payload: state.payload });
    this.cards = new CardLayer(this.payload, (card) => this.#goToPlay(card));
    const layers = [this.cards.element, this.#seats];
    this.felt = html("div", { class: "v-felt", "aria-hidden": "true" }, layers);
    const parts = [this.#title, this.#scores, this.felt, this.#caption, this.#description];
    this.element = html("div", { class: "v-table", role: "group" }, parts);
    onWidthChange(this.felt, (width) => {
      this.#layout = chooseLayout(width);
      this.draw();
    });
  }

  draw() {
    const { payload, state } = this;
    const { viewpoint, speed } = state;
    const game = state.games[this.gameIndex];
    this.element.hidden = !game;
    if (!game) return;
    const cursor = state.position.cursors[this.gameIndex];
    const layout = (this.#layout ??= chooseLayout(this.felt.clientWidth));
    this.element.setAttribute("aria-label", `Table ${game.table}`);
    this.felt.dataset.layout = layout.name;
    setCssVariables(this.felt, { height: layout.height, "card-width": layout.cardWidth, speed });

    const motion = this.#chooseMotion(cursor, layout);
    const dealerDirection = payload.places[cursor.round.dealer];
    if (motion === "deal") this.cards.stackAt(layout.nameplates[dealerDirection]);
    const review = state.review.getShown(game);
    const isAwaited = this.gameIndex === 0 && state.review.isShown;
    this.element.classList.toggle("v-reviewed", Boolean(review) || isAwaited);
    const decisions = getRoundDecisions(review, cursor, viewpoint);
    const verdict = getVerdict(review, cursor, viewpoint);
    const valued = !state.isPlaying && verdict && isCardChoice(verdict) ? verdict : null;
    const choice = this.#getChoice(cursor.frame, valued);
    const placements = this.cards.draw(layout, cursor, viewpoint, { motion, choice });
    this.#lastDrawn = { ...cursor, layout, viewpoint };

    // A table without marks would otherwise seem to have no mistakes.
    const remark = this.gameIndex > 0 && state.review.isShown && !review ? " (not reviewed)" : "";
    setChildren(this.#title, state.comparedGame && `Table ${game.table}${remark}`);
    const scores = payload.sides.map((_, side) => this.#createScore(game, cursor.frame, side));
    setChildren(this.#scores, scores);
    setChildren(
      this.#seats,
      payload.places.map((_, seat) => this.#createSeat(layout, game, cursor, seat, decisions)),
      createCardLabels(layout, placements, decisions, valued),
      this.#createPileLabels(layout, cursor.frame),
      cursor.frame.summary && createRoundSummary(game, cursor.round),
    );
    setChildren(this.#caption, this.#createCaption(game, cursor, verdict));
    setChildren(this.#description, createTableDescription(payload, game, cursor, viewpoint));
  }

  /** Returns the seat whose legal cards are raised, and those cards. */
  #getChoice({ due, legal }, verdict) {
    if (verdict) return { seat: verdict.seat, legal: verdict.values.map(({ action }) => action) };
    // While the game plays with all hands shown, marking each seat's legal cards would flicker.
    return this.state.isPlaying && this.state.viewpoint === null ? null : { seat: due, legal };
  }

  #chooseMotion({ round, step, frame }, layout) {
    const last = this.#lastDrawn;
    if (last?.layout !== layout) return "none";
    // With a draw, the viewpoint decides which element shows a card. See getElementSwaps.
    if (this.payload.draw && last.viewpoint !== this.state.viewpoint) return "none";
    if (last.round !== round) {
      return step === 0 && round.number === last.round.number + 1 ? "deal" : "none";
    }
    return step === last.step + 1 && frame.gathered > last.frame.gathered ? "collect" : "move";
  }

  /** Goes to the step of this round at which the card is played. */
  #goToPlay(card) {
    const index = this.state.positions.findIndex(({ cursors }) => {
      const { round, frame } = cursors[this.gameIndex];
      const isPlay = frame.action?.type === "play" && frame.action.choice === card;
      return round === this.#lastDrawn.round && isPlay;
    });
    if (index >= 0) this.state.seek(index);
  }

  #createScore(game, frame, side) {
    const seats = this.payload.sides[side];
    const tricks = seats.reduce((sum, seat) => sum + frame.tricks[seat], 0);
    const hasBid = seats.some((seat) => frame.bids[seat]);
    return createScoreBox({
      side,
      sideClass: getSideClass(game, side),
      name: game.sides[side],
      score: frame.scores[side],
      contract: hasBid ? frame.contracts[side] : null,
      tricks: seats.length > 1 ? tricks : null,
      bags: frame.bags[side],
    });
  }

  #createSeat(layout, game, { round, frame }, seat, decisions) {
    const direction = this.payload.places[seat];
    const sideClass = getSideClass(game, getSide(this.payload, seat));
    const hasFaulted = frame.faulted.includes(seat);
    const status = hasFaulted ? "v-faulted" : frame.due === seat ? "v-to-act" : "";
    const nameplate = createNameplate({
      seat,
      direction,
      name: game.seats[seat],
      classes: `${sideClass} ${status}`,
      bid: frame.bids[seat],
      isNil: frame.nils.includes(seat),
      tricks: frame.tricks[seat],
      isDealer: round.dealer === seat,
    });
    const speech = frame.calls[seat];
    const bubble = speech && html("div", { class: "v-speech-bubble" }, speech);
    const mark = createBidMark(decisions, seat);
    if (mark) (bubble || nameplate.querySelector("[data-fact=bid]").parentNode).append(mark);
    return [
      placeAt(nameplate, layout.nameplates[direction]),
      bubble && placeAt(bubble, layout.speechBubbles[direction]),
    ];
  }

  #createPileLabels(layout, frame) {
    const createLabel = (text, direction) =>
      placeAt(html("div", { class: "v-pile-label" }, text), layout.nameplates[direction]);
    if (frame.summary) return null;
    if (!this.payload.draw) return frame.stock.length > 0 && createLabel("Not dealt", "North");
    return this.payload.places.map((direction, seat) =>
      createLabel(`${direction}’s discards`, DISCARD_DIRECTIONS[seat]),
    );
  }

  #createCaption(game, cursor, verdict) {
    const { round, frame, isGameOver } = cursor;
    const { viewpoint } = this.state;
    const showsDetails = frame.action && canSeePrivate(viewpoint, frame.action.seat);
    const { ms, note } = showsDetails ? frame.action : {};
    const facts = [
      isGameOver ? `The game ended in round ${round.number}` : describePosition(cursor),
      frame.broken && !frame.summary && "spades broken",
      ms !== undefined && `decided in ${formatDuration(ms)}`,
    ];
    const result = frame === game.rounds.at(-1).frames.at(-1) && game.result;
    const text = frame.summary ? result : describeFrame(this.payload, frame, viewpoint);
    return [
      html("p", { class: "v-position" }, facts.filter(Boolean).join(" · ")),
      html("p", { class: "v-narration" }, text, note && html("q", { class: "v-note" }, note)),
      verdict && html("p", { class: "v-verdict-line" }, createVerdictLine(verdict)),
    ];
  }
}

function createRoundSummary(game, round) {
  const title = html("p", { class: "v-summary-title" }, `Round ${round.number}`);
  return html("div", { class: "v-summary" }, title, createSummaryLines(game, round.sheet));
}
