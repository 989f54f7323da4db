// What is being shown, and every way to change it. The other modules draw from this.

import { gameAt, partings, timeline } from "./story.js";

export const SPEEDS = [0.5, 1, 2, 4, 8];
const BEAT_MS = 800;

export class Player {
  #listeners = [];
  #timer = null;
  #wantedBeside = null;

  constructor(story) {
    this.story = story;
    this.game = story.games[0];
    this.beside = null;
    this.trouble = null; // Why the table that was asked for is not beside this one.
    this.positions = timeline([this.game]);
    this.index = 0;
    this.viewpoint = null;
    this.playing = false;
    this.speed = 1;
  }

  get position() {
    return this.positions[this.index];
  }

  get atEnd() {
    return this.index === this.positions.length - 1;
  }

  get games() {
    return this.beside ? [this.game, this.beside] : [this.game];
  }

  subscribe(listener) {
    this.#listeners.push(listener);
    listener();
  }

  seek(index) {
    this.playing = false;
    this.#move(index);
  }

  /** Go to a step of a round of the first game. Rounds count from 1, as people count them. */
  goTo(number, step) {
    const found = ({ at: [own] }) => own.round.number === number && own.step >= step;
    const index = this.positions.findIndex(found);
    if (index >= 0) this.seek(index);
  }

  /** Go to the position nearest to a step of a round on the present timeline. */
  goNear(number, step) {
    const round = Math.max(1, number) - 1;
    const reached = (each) => each.round < round || (each.round === round && each.step <= step);
    this.seek(this.positions.findLastIndex(reached));
  }

  /** The partings of the two tables on show, in the round of that number. */
  partings(number) {
    const [first, second] = this.games.map((game) => game.rounds[number - 1]);
    return first && second ? partings(first, second) : [];
  }

  goToParting(number) {
    this.goTo(number, this.partings(number)[0]?.[0] ?? 0);
  }

  stepAction(direction) {
    this.seek(this.index + direction);
  }

  stepTrick(direction) {
    const lead = ({ at }) => at.find((own) => !own.over);
    this.#stepTo(direction, (position) => lead(position).frame.pause);
  }

  stepRound(direction) {
    this.#stepTo(direction, (position) => position.step === 0);
  }

  stepMoment(direction) {
    const at = (own) => (moment) => moment.round === own.round.number && moment.step === own.step;
    this.#stepTo(direction, ({ at: [own] }) => !own.over && this.game.moments.some(at(own)));
  }

  togglePlay() {
    this.playing = !this.playing;
    this.#move(this.playing && this.atEnd ? 0 : this.index + Number(this.playing));
  }

  setSpeed(speed) {
    this.speed = speed ?? this.speed;
    this.#move(this.index);
  }

  /** Show only what one seat knew, or every hand for null. */
  setViewpoint(seat) {
    this.viewpoint = this.story.places[seat] ? seat : null;
    this.#move(this.index);
  }

  /** Show the game of another table beside this one, or none for null. */
  async setBeside(table) {
    this.#wantedBeside = table;
    this.trouble = null;
    const fail = (error) => void (this.trouble = `Table ${table}: ${error.message}`);
    const game = this.story.tables.includes(table) && (await gameAt(this.story, table).catch(fail));
    if (this.#wantedBeside !== table) return;
    const [{ round, step }] = this.position.at;
    this.beside = game || null;
    this.positions = timeline(this.games);
    this.goTo(round.number, step);
  }

  #stepTo(direction, wanted) {
    let index = this.index + direction;
    while (this.positions[index] && !wanted(this.positions[index])) index += direction;
    this.seek(index);
  }

  #move(index) {
    this.index = Math.max(0, Math.min(index, this.positions.length - 1));
    this.playing &&= !this.atEnd;
    clearTimeout(this.#timer);
    if (this.playing) {
      const linger = ({ frame, over }) => (over ? 0 : frame.summary ? 5 : frame.pause ? 1.7 : 1);
      const wait = (BEAT_MS * Math.max(...this.position.at.map(linger))) / this.speed;
      this.#timer = setTimeout(() => this.#move(this.index + 1), wait);
    }
    for (const listener of this.#listeners) listener();
  }
}
