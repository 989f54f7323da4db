// The viewer's state, and the methods that change it. The other modules subscribe to it and draw.

import { loadGame } from "./payload.js";
import { ReviewState } from "./review-state.js";
import { buildTimeline, findDivergences, getActiveCursor } from "./timeline.js";
import { getKnownGame, getKnownRound } from "./viewpoint.js";

export const SPEEDS = [0.5, 1, 2, 4, 8];

// How long each kind of frame is shown at normal speed.
const ACTION_MS = 800;
const PAUSE_MS = 1360;
const SCORE_MS = 4000;

function getDisplayMs({ frame, isGameOver }) {
  if (isGameOver) return 0;
  if (frame.summary) return SCORE_MS;
  return frame.pause ? PAUSE_MS : ACTION_MS;
}

export class ViewerState {
  #listeners = [];
  #timer = null;
  #requestedTable = null;

  /** `dataset` is that of the viewer's element. */
  constructor(payload, dataset) {
    this.payload = payload;
    this.game = payload.games[0];
    this.comparedGame = null; // The game of the table that is shown beside the first.
    this.loadError = null; // Why the compared game could not be loaded.
    this.positions = buildTimeline([this.game]);
    this.index = 0;
    this.viewpoint = null;
    this.knownGames = [this.game]; // Each of `games`, as far as the viewpoint knows it now.
    this.isPlaying = false;
    this.speed = 1;
    this.review = new ReviewState(this, dataset);
  }

  get position() {
    return this.positions[this.index];
  }

  /** The round, step and frame of the first game. */
  get cursor() {
    return this.position.cursors[0];
  }

  get isAtEnd() {
    return this.index === this.positions.length - 1;
  }

  get games() {
    return this.comparedGame ? [this.game, this.comparedGame] : [this.game];
  }

  get knownGame() {
    return this.knownGames[0];
  }

  /** The round of `cursor`, as far as the viewpoint knows it now. */
  get knownRound() {
    return this.knownGame.rounds[this.cursor.round.number - 1];
  }

  /** Calls the listener now, and after every change. */
  subscribe(listener) {
    this.#listeners.push(listener);
    listener();
  }

  /** Calls the listeners without touching the playback's timer. */
  redraw() {
    for (const listener of this.#listeners) listener();
  }

  seek(index) {
    this.isPlaying = false;
    this.#update(index);
  }

  /** Goes to a step of the first game. Round numbers count from 1. */
  goTo(roundNumber, step) {
    const index = this.positions.findIndex(
      ({ cursors: [cursor] }) => cursor.round.number === roundNumber && cursor.step >= step,
    );
    if (index >= 0) this.seek(index);
  }

  /** Goes to a position of the timeline or, if there is no such position, to the last before it. */
  goToNearest(roundNumber, step, wait) {
    const roundIndex = Math.max(1, roundNumber) - 1;
    const compare = (position) =>
      wait === null ? position.step - step : position.ownStep - step || position.wait - wait;
    const isReached = (position) => (position.roundIndex - roundIndex || compare(position)) <= 0;
    this.seek(this.positions.findLastIndex(isReached));
  }

  /** Goes to the first difference between the two games that the viewpoint sees in this round. */
  goToDivergence(roundNumber) {
    const rounds = this.games.map((game) => game.rounds[roundNumber - 1]).filter(Boolean);
    const [first, second] = rounds.map((round) => getKnownRound(round, this.viewpoint));
    const [steps] = second ? findDivergences(first, second) : [];
    this.goTo(roundNumber, steps?.[0] ?? 0);
  }

  stepByAction(direction) {
    this.seek(this.index + direction);
  }

  stepByTrick(direction) {
    this.#stepUntil(direction, (position) => getActiveCursor(position).frame.pause);
  }

  stepByRound(direction) {
    this.#stepUntil(direction, (position) => position.step === 0);
  }

  stepByKeyMoment(direction) {
    const isKeyMoment = ({ cursors: [{ round, step, isGameOver }] }) =>
      !isGameOver &&
      this.game.moments.some((moment) => moment.round === round.number && moment.step === step);
    this.#stepUntil(direction, isKeyMoment);
  }

  togglePlay() {
    this.isPlaying = !this.isPlaying;
    this.#update(this.isPlaying && this.isAtEnd ? 0 : this.index + Number(this.isPlaying));
  }

  setSpeed(speed) {
    this.speed = speed ?? this.speed;
    this.#update(this.index);
  }

  /** Shows only what one seat knew, or every hand for null. */
  setViewpoint(seat) {
    this.viewpoint = this.payload.places[seat] ? seat : null;
    this.#update(this.index);
  }

  /** Shows another table's game beside the first, or no other game for null. */
  async compareWith(table) {
    this.#requestedTable = table;
    this.loadError = null;
    let game = null;
    try {
      if (this.payload.tables.includes(table)) game = await loadGame(this.payload, table);
    } catch (error) {
      this.loadError = `Table ${table}: ${error.message}`;
    }
    // The user may have chosen another table while this one was loading.
    if (this.#requestedTable !== table) return;
    const { round, step } = this.cursor;
    this.comparedGame = game ?? null;
    this.positions = buildTimeline(this.games);
    this.goTo(round.number, step);
  }

  #stepUntil(direction, isTarget) {
    let index = this.index + direction;
    while (this.positions[index] && !isTarget(this.positions[index])) index += direction;
    this.seek(index);
  }

  #update(index) {
    this.index = Math.max(0, Math.min(index, this.positions.length - 1));
    this.knownGames = this.games.map((game, gameIndex) =>
      getKnownGame(game, this.position.cursors[gameIndex], this.viewpoint),
    );
    this.isPlaying &&= !this.isAtEnd;
    clearTimeout(this.#timer);
    if (this.isPlaying) {
      const delay = Math.max(...this.position.cursors.map(getDisplayMs)) / this.speed;
      this.#timer = setTimeout(() => this.#update(this.index + 1), delay);
    }
    this.redraw();
  }
}
