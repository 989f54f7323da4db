// The part of the viewer's state that concerns the first game's review. It is `state.review`.

import { addSteps, compareToCursor, getKnownDecisions, getVerdict, isFinished } from "./review.js";
import { ReviewClient } from "./review-client.js";

const DONE = { state: "done" };
const EXPORTED = { state: "exported" };

export class ReviewState {
  #state;
  #client = null;
  #isHidden = false;
  #player = null;
  #firstPoll = null;
  view = "summary"; // Or "decision".
  openCount = 0; // How often the Review tab has been asked for.

  /** `dataset` is that of the viewer's element. */
  constructor(state, dataset) {
    this.#state = state;
    this.tryUrl = dataset.tryUrl;
    this.#isHidden = "preview" in dataset;
    // An embedded viewer can neither start a review nor say how to.
    this.hasTab = Boolean(this.data || dataset.reviewUrl || !dataset.src);
    if (!dataset.reviewUrl || (this.data && isFinished(this.data))) return;
    this.#client = new ReviewClient(dataset, (review) => {
      if (review) state.game.review = addSteps(review, state.game);
      state.redraw();
    });
    this.#firstPoll = this.#client.poll();
  }

  /** The review, or as much of it as has arrived. */
  get data() {
    return this.#state.game.review;
  }

  get status() {
    return this.#client?.status ?? (this.data ? DONE : EXPORTED);
  }

  /** Resolves once the site has said whether the game has a review. */
  get firstPoll() {
    return this.#firstPoll;
  }

  get canStart() {
    return this.#client?.canStart ?? false;
  }

  /** Whether marks are drawn. The room for them is made at once, so nothing moves as they come. */
  get isShown() {
    const isComing = ["queued", "running"].includes(this.status.state);
    return (Boolean(this.data) || isComing) && !this.#isHidden;
  }

  /** The seat whose mistakes are listed and stepped through, or null for all. */
  get player() {
    return this.#state.viewpoint ?? this.#player;
  }

  /** The decisions that the viewpoint knows now. */
  get decisions() {
    return getKnownDecisions(this.data, this.#state.cursor, this.#state.viewpoint);
  }

  /** Those of `decisions` that are marked, and are `player`'s. */
  get mistakes() {
    return this.decisions.filter((decision) => this.#isListed(decision));
  }

  /** The verdict on the action that has just been made, or null. */
  get verdict() {
    return getVerdict(this.data, this.#state.cursor, this.#state.viewpoint);
  }

  /** Changes whenever `decisions` or `mistakes` may have changed. For `keepDrawn`. */
  get inputs() {
    return [this.data, this.player, this.#state.knownGame];
  }

  /** Returns a game's review if it is to be drawn. */
  getShown(game) {
    return this.#isHidden ? null : game.review;
  }

  /** Does what the Review button does: starts the review, or else shows or hides it. */
  press() {
    if (this.status.state === "done" && this.isShown) {
      this.#isHidden = true;
      this.#state.redraw();
    } else if (this.hasTab) {
      this.start();
      this.open(this.view);
    }
  }

  start() {
    this.#client?.start();
  }

  /** A link may be followed again, by a reload or by Back, so it does not retry a failure. */
  async startIfNew() {
    await this.#firstPoll;
    if (this.status.state === "none") this.start();
  }

  /** Brings the Review tab to the front, with its "summary" or its "decision". */
  open(view) {
    this.#isHidden = false;
    this.view = view;
    this.openCount += 1;
    this.#state.redraw();
  }

  setPlayer(seat) {
    this.#player = this.#state.payload.places[seat] ? seat : null;
    this.#state.redraw();
  }

  goTo(decision) {
    this.#state.goTo(decision.round, decision.step);
    this.open("decision");
  }

  /** Like the other keys, this reaches the whole game, also beyond what the viewpoint knows. */
  findMistake(direction) {
    const isAhead = (decision) => direction * compareToCursor(decision, this.#state.cursor) > 0;
    const ahead = this.data?.decisions.filter((each) => this.#isListed(each) && isAhead(each));
    return ahead?.at(direction > 0 ? 0 : -1);
  }

  stepByMistake(direction) {
    const mistake = this.findMistake(direction);
    if (mistake) this.goTo(mistake);
  }

  #isListed({ mark, seat }) {
    return mark !== null && [null, seat].includes(this.player);
  }
}
