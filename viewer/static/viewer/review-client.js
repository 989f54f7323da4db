// Starts a review on the server, and polls it until it is over. docs/viewer.md has the protocol.

const POLL_SECONDS = 1.5;
const RETRY_SECONDS = 5;
const TIMEOUT_MS = 15000;
const TOO_MANY_REQUESTS = 429;

export const isWorking = ({ state }) => ["starting", "queued", "running"].includes(state);

export class ReviewClient {
  status = { state: "none" };
  #timer = null;
  #lastRequest = 0;
  #rounds = 0;
  #pollSeconds = POLL_SECONDS;

  /** `onChange(review)` is called when `status` changes, with the review if more of it has come. */
  constructor({ reviewUrl, csrfToken }, onChange) {
    Object.assign(this, { reviewUrl, csrfToken, onChange });
  }

  get canStart() {
    return ["none", "failed"].includes(this.status.state) && !this.status.signInUrl;
  }

  async start() {
    if (!this.canStart) return;
    const { state } = this.status;
    this.#setStatus({ state: "starting" });
    const token = this.csrfToken ?? document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "";
    const answer = await this.#send(this.reviewUrl, "POST", { "X-CSRFToken": token });
    if (answer?.ok) return this.#accept(answer.body);
    const fallback = "The review could not be started. Check your connection and try again.";
    this.#refuse(state, answer, fallback);
  }

  async poll() {
    const url = new URL(this.reviewUrl, location.href);
    url.searchParams.set("rounds", this.#rounds);
    const request = this.#lastRequest + 1;
    const answer = await this.#send(url, "GET");
    // The review was started while this request was on its way, so the answer is out of date.
    if (request !== this.#lastRequest) return;
    if (answer?.ok) return this.#accept(answer.body);
    if (!isWorking(this.status)) return;
    if (answer && answer.status !== TOO_MANY_REQUESTS) return this.#refuse("failed", answer);
    const error = answer?.body.detail ?? "The server cannot be reached. Trying again…";
    this.#setStatus({ ...this.status, error });
    this.#pollAfter(Math.max(RETRY_SECONDS, this.#pollSeconds));
  }

  #pollAfter(seconds) {
    const pollIfSeen = () => (document.hidden ? this.#pollAfter(POLL_SECONDS) : this.poll());
    this.#timer = setTimeout(pollIfSeen, 1000 * seconds);
  }

  /** Returns null if the network is down, the arena is restarting, or a proxy answered for it. */
  async #send(url, method, headers) {
    clearTimeout(this.#timer);
    this.#lastRequest += 1;
    const options = { method, headers, cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = await fetch(url, options).catch(() => null);
    if (!response || response.status >= 500) return null;
    const body = await response.json().catch(() => ({}));
    return response.ok && !body.state ? null : { ok: response.ok, status: response.status, body };
  }

  #accept(body) {
    const { state, message, review, rounds_done: done, round_count: total } = body;
    this.#pollSeconds = body.poll_seconds ?? POLL_SECONDS;
    const isNew = review && (review.rounds.length > this.#rounds || state === "done");
    if (isNew) this.#rounds = review.rounds.length;
    const status = { state, message, done, total, signInUrl: body.sign_in_url };
    this.#setStatus(status, isNew ? review : null);
    if (isWorking(this.status)) this.#pollAfter(this.#pollSeconds);
  }

  #refuse(state, answer, fallback) {
    const unexplained = "The server refused the request. Reload the page and try again.";
    const error = answer ? (answer.body.detail ?? unexplained) : fallback;
    this.#setStatus({ state, error, signInUrl: answer?.body.sign_in_url });
  }

  #setStatus(status, review = null) {
    if (!review && JSON.stringify(status) === JSON.stringify(this.status)) return;
    this.status = status;
    this.onChange(review);
  }
}
