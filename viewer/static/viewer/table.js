// One table: the sides' scores, the felt with its seats and cards, and a caption.

import { Cards } from "./cards.js";
import { fill, html, onResize, setProperties, sideClass, sideDot } from "./dom.js";
import { DISCARDS, layoutFor } from "./layout.js";
import { describeTable } from "./speech.js";
import { sideOf } from "./story.js";
import { count, duration, knows, narration, number, signed, tone, whereabouts } from "./words.js";

export class Table {
  #shown = null;
  #layout = null;
  #scores = html("div", { class: "v-scores" });
  #seats = html("div", { class: "v-seats" });
  #caption = html("div", { class: "v-caption" });
  #description = html("div", { class: "v-hidden v-description" });
  #title = html("p", { class: "v-table-title" });

  /** `slot` is the place of this table's game among those on show. */
  constructor(player, slot) {
    Object.assign(this, { player, slot, story: player.story });
    this.cards = new Cards(this.story, (card) => this.#goToPlayOf(card));
    const parts = [this.cards.element, this.#seats];
    this.felt = html("div", { class: "v-felt", "aria-hidden": "true" }, parts);
    const all = [this.#title, this.#scores, this.felt, this.#caption, this.#description];
    this.element = html("div", { class: "v-table", role: "group" }, all);
    onResize(this.felt, (width) => {
      this.#layout = layoutFor(width);
      this.draw();
    });
  }

  draw() {
    const { story, player } = this;
    const game = player.games[this.slot];
    this.element.hidden = !game;
    if (!game) return;
    const at = player.position.at[this.slot];
    const layout = (this.#layout ??= layoutFor(this.felt.clientWidth));
    this.element.setAttribute("aria-label", `Table ${game.table}`);
    this.felt.dataset.layout = layout.name;
    setProperties(this.felt, { height: layout.height, card: layout.card, speed: player.speed });

    const motion = this.#motion(at, layout);
    if (motion === "deal") this.cards.stack(layout.plates[story.places[at.round.dealer]]);
    // In play with all hands open, marks that go round the table would only flicker.
    const marked = !player.playing || player.viewpoint !== null;
    this.cards.show(layout, at, player.viewpoint, { motion, marked });
    this.#shown = { ...at, layout, viewpoint: player.viewpoint };

    fill(this.#title, player.beside && `Table ${game.table}`);
    const scores = story.sides.map((_, side) => this.#score(game, at.frame, side));
    fill(this.#scores, scores);
    const seats = story.places.map((_, seat) => this.#seat(layout, game, at, seat));
    fill(this.#seats, seats, this.#labels(layout, at.frame), this.#summary(game, at));
    fill(this.#caption, this.#captionOf(game, at));
    fill(this.#description, describeTable(story, game, at, player.viewpoint));
  }

  #motion({ round, step, frame }, layout) {
    const before = this.#shown;
    if (before?.layout !== layout) return "still";
    // After a draw, which element shows a card depends on who is looking.
    if (this.story.draw && before.viewpoint !== this.player.viewpoint) return "still";
    if (before.round !== round) {
      return step === 0 && round.number === before.round.number + 1 ? "deal" : "still";
    }
    return step === before.step + 1 && frame.gathered > before.frame.gathered ? "sweep" : "move";
  }

  #goToPlayOf(card) {
    const { round } = this.#shown;
    const played = ({ at }) => {
      const { action } = at[this.slot].frame;
      return at[this.slot].round === round && action?.type === "play" && action.choice === card;
    };
    const index = this.player.positions.findIndex(played);
    if (index >= 0) this.player.seek(index);
  }

  #score(game, frame, side) {
    const seats = this.story.sides[side];
    const taken = seats.reduce((sum, seat) => sum + frame.tricks[seat], 0);
    const hasBid = seats.some((seat) => frame.bids[seat]);
    const fact = (name, ...words) => html("span", { "data-fact": name }, words);
    return html(
      "div",
      { class: `v-score ${sideClass(game, side)}`, "data-side": side },
      html("span", { class: "v-score-name", title: game.sides[side] }, game.sides[side]),
      html("strong", { "data-fact": "score" }, number(frame.scores[side])),
      html(
        "span",
        { class: "v-score-facts" },
        fact("contract", `bid ${hasBid ? frame.contracts[side] : "–"}`),
        seats.length > 1 && fact("taken", `took ${taken}`),
        fact("bags", count(frame.bags[side], "bag")),
      ),
    );
  }

  #seat(layout, game, { round, frame }, seat) {
    const place = this.story.places[seat];
    const side = sideOf(this.story, seat);
    const state = frame.faulted.includes(seat) ? "v-faulted" : frame.due === seat ? "v-due" : "";
    const fact = (name, value) => html("b", { "data-fact": name }, value);
    const title = `${game.seats[seat]}: ${place}, seat ${seat}`;
    const isNil = frame.nils.includes(seat);
    const plate = html(
      "div",
      { class: `v-plate ${sideClass(game, side)} ${state}`, "data-seat": seat, title },
      html("span", { class: "v-compass" }, place[0]),
      html("span", { class: "v-name" }, game.seats[seat]),
      html(
        "span",
        { class: "v-tally" },
        html("span", {}, !isNil && "bid ", fact("bid", frame.bids[seat] ?? "–")),
        html("span", {}, "took ", fact("tricks", frame.tricks[seat])),
      ),
      round.dealer === seat && html("span", { class: "v-dealer", title: "Dealer" }, "D"),
    );
    const call = frame.calls[seat];
    const bubble = call && html("div", { class: "v-call" }, call);
    return [pinned(plate, layout.plates[place]), bubble && pinned(bubble, layout.calls[place])];
  }

  #labels(layout, frame) {
    const label = (text, point) => pinned(html("div", { class: "v-pile-label" }, text), point);
    if (frame.summary) return null;
    if (!this.story.draw) return frame.stock.length > 0 && label("Set aside", layout.plates.North);
    return this.story.places.map((place, seat) =>
      label(`${place}’s discards`, layout.plates[DISCARDS[seat]]),
    );
  }

  #summary(game, { round, frame }) {
    if (!frame.summary) return null;
    const line = (entry, side) =>
      html(
        "div",
        { class: "v-summary-line" },
        html("b", {}, sideDot(game, side), game.sides[side]),
        html("strong", { class: tone(entry.points) }, signed(entry.points)),
        html("span", {}, entry.arithmetic),
      );
    return html(
      "div",
      { class: "v-summary" },
      html("p", { class: "v-summary-title" }, `Round ${round.number}`),
      round.sheet.map(line),
    );
  }

  #captionOf(game, { round, frame, over }) {
    const { viewpoint } = this.player;
    const own = frame.action && knows(viewpoint, frame.action.seat) ? frame.action : {};
    const where = over ? `Over after round ${round.number}` : whereabouts(round, frame);
    const time = own.ms !== undefined && `decided in ${duration(own.ms)}`;
    const facts = [where, frame.broken && !frame.summary && "spades broken", time];
    const result = frame === game.rounds.at(-1).frames.at(-1) && game.result;
    const said = frame.summary ? result : narration(this.story, frame, viewpoint);
    return [
      html("p", { class: "v-position" }, facts.filter(Boolean).join(" · ")),
      html("p", { class: "v-said" }, said, own.note && html("q", { class: "v-note" }, own.note)),
    ];
  }
}

function pinned(element, [x, y]) {
  element.classList.add("v-pinned");
  setProperties(element, { x, y });
  return element;
}
