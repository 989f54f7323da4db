// What the page shows. Bots answer at once, so the site is usually ahead of it: the moves arrive as
// frames, and are shown one by one at a pace that a person can follow.

import { tryStorage } from "../viewer/controls.js";
import { Connection } from "./connection.js";
import { describeFrame, describeSummary } from "./narration.js";
import { getCurrentPlays, getTrickPlays } from "./round.js";
import { Seating } from "./seating.js";

// The factor by which each speed multiplies the waits.
export const SPEEDS = { Slow: 1.6, Normal: 1, Fast: 0.5, Instant: 0 };
const SPEED_STORAGE_KEY = "spar-table-speed";
const BOT_MS = 800;
// A draw shows nothing, and there are 13 of them.
const BOT_DRAW_MS = 300;
const TRICK_MS = 1700;
// Alone, a round's score stays until it is dismissed. With friends, the game goes on.
const SHARED_SUMMARY_MS = 7000;
// A page that is further behind than this skips to the present, as after a time in a hidden tab.
const MAX_FRAMES_BEHIND = 24;
const DOUBLE_CLICK_MS = 400;
const CARDS_EXCHANGED = 2;
const CONFLICT = 409;

export class TableState {
  heldTrick = null; // A finished trick that still lies on the table.
  trickBefore = null; // The trick before the held one.
  summary = null; // The score sheet's row that is being shown between rounds.
  pending = null; // The player's actions that the site has not confirmed yet.
  selected = []; // The cards that are chosen for the exchange.
  narration = ""; // The last thing that happened.
  refusal = ""; // Why the player's last try did not work.
  isOffline = false;
  #frames = [];
  #listeners = [];
  #announcers = [];
  #shownAt = performance.now();
  #clickedAt = 0;
  #isRunning = false;
  #endWait = null;

  constructor(config, table) {
    Object.assign(this, { config, view: table.view });
    const speed = tryStorage((storage) => storage.getItem(SPEED_STORAGE_KEY));
    this.speed = speed in SPEEDS ? speed : "Normal";
    this.#setTable(table);
    this.connection = new Connection(this);
  }

  subscribe(listener) {
    this.#listeners.push(listener);
    listener();
  }

  /** Calls `announcer` with each sentence that a screen reader should say. */
  onAnnouncement(announcer) {
    this.#announcers.push(announcer);
  }

  announce(text) {
    for (const announcer of this.#announcers) announcer(text);
  }

  get isUpToDate() {
    return this.#frames.length === 0 && !this.summary;
  }

  /** The decision that the player can make now, or null. */
  get request() {
    return this.isUpToDate && !this.pending ? this.table.request : null;
  }

  get hint() {
    return this.request ? (this.table.hint?.action ?? null) : null;
  }

  get isOver() {
    return this.isUpToDate && !this.heldTrick && this.table.state !== "playing";
  }

  /** Whether the table began at a position of a replay. */
  get isTry() {
    return this.table.deal?.index !== undefined;
  }

  get hasOtherPeople() {
    return this.table.seats.some(({ kind }, seat) => kind !== "bot" && seat !== this.seat);
  }

  /** The rows of the score sheet that the page has reached. */
  get sheet() {
    const isScored = this.summary || this.isOver;
    return this.table.sheet.filter(({ round }) => round < this.view.round + (isScored ? 1 : 0));
  }

  /** The plays that lie in the middle of the table. */
  get trick() {
    if (this.heldTrick) return getTrickPlays(this.heldTrick, this.view.bids.length);
    const plays = getCurrentPlays(this.view);
    if (this.pending?.type !== "play") return plays;
    return [...plays, { seat: this.seat, card: this.pending.actions[0] }];
  }

  get cardsToPass() {
    return CARDS_EXCHANGED - this.view.passed.length;
  }

  receive(table) {
    const { version, position, seat } = this.table;
    if (table.version < version) return;
    // Someone has signed in or out in another tab.
    if (table.seat !== seat) return location.reload();
    // Two answers that were on their way together may bring the same frames.
    const frames = table.frames.filter((frame) => frame.position > position);
    const isMissingFrames = table.position > position && frames.length === 0;
    this.#frames.push(...frames);
    this.#setTable(table);
    if (isMissingFrames || (this.#frames.length > MAX_FRAMES_BEHIND && this.speed !== "Instant")) {
      this.#frames = [{ type: "jump", position: table.position, view: table.view }];
      this.skipWait();
    }
    this.#run();
  }

  setOffline(isOffline) {
    if (isOffline === this.isOffline) return;
    this.isOffline = isOffline;
    this.#notify();
  }

  setSpeed(speed) {
    this.speed = speed;
    tryStorage((storage) => storage.setItem(SPEED_STORAGE_KEY, speed));
    this.#notify();
  }

  /** Ends the wait for a bot's move, a finished trick or a round's score. */
  skipWait() {
    this.#endWait?.();
  }

  /** Wraps a click handler, so that a double click does not also answer the next question. */
  onSingleClick(handler) {
    return ({ detail: clickCount, timeStamp }) => {
      if (clickCount > 1 && timeStamp - this.#clickedAt < DOUBLE_CLICK_MS) return;
      this.#clickedAt = timeStamp;
      handler();
    };
  }

  chooseCard(card) {
    const { request } = this;
    if (request?.type === "pass") return this.#toggleSelected(card);
    if (request?.type !== "play") {
      if (request) this.#refuse("Cards are played after the bidding.");
      // The card is not played after the wait, since the player has not seen what it would follow.
      else if (this.#endWait) this.skipWait();
      else if (!this.isOver) this.#refuse("It is not your turn yet.");
    } else if (request.legal.includes(card)) this.act(card);
    else this.#refuse(this.table.illegal[card]);
  }

  /** Answers the request. The exchange answers two requests in a row, with one card each. */
  async act(...actions) {
    if (!this.request) return;
    const position = this.table.position + actions.length;
    const pending = { type: this.request.type, actions, position };
    Object.assign(this, { pending, heldTrick: null, selected: [], refusal: "" });
    this.skipWait();
    this.#notify();
    for (const action of actions) {
      if (this.pending !== pending || this.table.request?.type !== pending.type) break;
      const error = await this.connection.post("actions", { id: this.table.request.id, action });
      if (!error || this.pending !== pending) continue;
      this.pending = null;
      // With a conflict the move was made already, in another tab or by an earlier try.
      return error.status === CONFLICT ? this.#notify() : this.#refuse(error.message);
    }
  }

  /** Posts to a route that needs no body: "hint" or "return". */
  async ask(route) {
    this.refusal = "";
    this.#notify();
    const error = await this.connection.post(route);
    if (error) this.#refuse(error.message);
  }

  #setTable(table) {
    // The seats are drawn again only when they have changed.
    if (JSON.stringify(table.seats) !== JSON.stringify(this.table?.seats)) {
      this.seating = new Seating(table, table.seats, table.seat);
    }
    Object.assign(this, { table, seat: table.seat, receivedAt: performance.now() });
  }

  #toggleSelected(card) {
    const others = this.selected.filter((each) => each !== card);
    this.selected = this.selected.includes(card)
      ? others
      : [...others, card].slice(-this.cardsToPass);
    this.#notify();
  }

  #refuse(message) {
    this.refusal = message;
    this.#notify();
    this.announce(message);
  }

  #notify() {
    for (const listener of this.#listeners) listener();
  }

  async #run() {
    if (this.#isRunning) return this.#notify();
    this.#isRunning = true;
    while (this.#frames.length > 0) {
      const [frame] = this.#frames;
      await this.#wait(this.#getThinkingMs(frame) - (performance.now() - this.#shownAt));
      if (frame === this.#frames[0]) await this.#show(this.#frames.shift());
    }
    this.#isRunning = false;
    this.view = this.table.view;
    this.#notify();
  }

  #getThinkingMs({ seat, type }) {
    const player = this.table.seats[seat];
    if (!player || (player.kind !== "bot" && !player.stand_in)) return 0;
    return (type === "draw" ? BOT_DRAW_MS : BOT_MS) * SPEEDS[this.speed];
  }

  async #show(frame) {
    const narration = describeFrame(this, frame);
    const isOwnMove = frame.seat === this.seat;
    if (frame.position >= this.pending?.position || frame.type === "jump") this.pending = null;
    // A hidden draw says nothing new, and would replace the news of the player's own.
    if (frame.type !== "draw" || isOwnMove || this.seat === null) this.narration = narration;
    this.trickBefore = this.view.last_trick;
    this.heldTrick = frame.trick_ended ? frame.view.last_trick : null;
    Object.assign(this, { view: frame.view, refusal: "", selected: [] });
    this.announce(narration);
    this.#notify();
    if (frame.trick_ended) {
      await this.#wait(TRICK_MS * SPEEDS[this.speed]);
      this.heldTrick = null;
      this.#notify();
    }
    if (frame.round_ended && this.#frames[0]?.type === "deal") await this.#showSummary();
    this.#shownAt = performance.now();
  }

  async #showSummary() {
    this.summary = this.table.sheet.find(({ round }) => round === this.view.round);
    this.#notify();
    this.announce(describeSummary(this.seating, this.summary));
    const isAlone = this.seat !== null && !this.hasOtherPeople;
    await this.#wait(isAlone ? Infinity : SHARED_SUMMARY_MS);
    this.summary = null;
  }

  async #wait(ms) {
    if (ms <= 0) return;
    let timer = null;
    await new Promise((resolve) => {
      this.#endWait = resolve;
      if (ms < Infinity) timer = setTimeout(resolve, ms);
    });
    clearTimeout(timer);
    this.#endWait = null;
  }
}
