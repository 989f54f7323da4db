// Keeps the state up to date by polling, and sends what the player does.

const TIMEOUT_MS = 8000;
const RETRY_MS = 1500;
const HIDDEN_TAB_POLL_MS = 5000;

export class Connection {
  #timer = null;
  #isPolling = false;

  constructor(state) {
    this.state = state;
    const pollSoon = () => this.#schedulePoll(0);
    addEventListener("online", pollSoon);
    // Back may show a copy of the page from long ago.
    addEventListener("pageshow", pollSoon);
    document.addEventListener("visibilitychange", pollSoon);
    this.#schedulePoll();
  }

  /** Posts to one of the table's routes, as often as it takes. Returns a refusal, or null. */
  async post(route, body = {}) {
    let response;
    // Sending an action twice is harmless, because it names the request that it answers.
    while (!(response = await this.#fetch(`${route}/`, {}, body))) {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    const isAccepted = response.status < 400;
    if (isAccepted) this.state.receive(response.data);
    await (isAccepted ? this.#schedulePoll() : this.#poll());
    return isAccepted ? null : { status: response.status, message: readMessage(response.data) };
  }

  #schedulePoll(delayMs = this.#getPollDelay()) {
    clearTimeout(this.#timer);
    if (delayMs !== null) this.#timer = setTimeout(() => this.#poll(), delayMs);
  }

  #getPollDelay() {
    const { table, isOffline } = this.state;
    if (table.poll_ms === null) return null;
    return Math.max(
      table.poll_ms,
      isOffline ? RETRY_MS : 0,
      document.hidden ? HIDDEN_TAB_POLL_MS : 0,
    );
  }

  async #poll() {
    if (this.#isPolling) return;
    this.#isPolling = true;
    const { version } = this.state.table;
    const response = await this.#fetch("", { version });
    this.#isPolling = false;
    // The table is gone, which its page explains, or the arena was restored from a backup.
    if (response?.status === 404 || response?.data?.version < version) return location.reload();
    if (response?.status === 200) this.state.receive(response.data);
    this.#schedulePoll();
  }

  /** Returns the `status` and `data` of the answer, or null if the arena gave none. */
  async #fetch(path, query, body) {
    const { config, table } = this.state;
    const parameters = new URLSearchParams({ ...query, since: table.position });
    const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1] ?? "";
    let answer = null;
    try {
      const response = await fetch(`${config.api_url}${path}?${parameters}`, {
        method: body ? "POST" : "GET",
        headers: { "Content-Type": "application/json", "X-CSRFToken": token },
        body: JSON.stringify(body),
        cache: "no-store",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const { status } = response;
      if (status < 500) answer = { status, data: status === 204 ? null : await response.json() };
    } catch {
      // The network is down, the arena is restarting, or a proxy answered in its place.
    }
    this.state.setOffline(answer === null);
    return answer;
  }
}

const readMessage = (data) => data.detail ?? Object.values(data).flat().join(" ");
