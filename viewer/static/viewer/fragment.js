// Keeps the position in the URL's fragment, such as #round=3&step=17&seat=2&beside=1.
// `step=parting` means the first decision of that round at which the two tables diverge.
// `step` counts the first game's steps, so that `spar ask` finds the same decision from that replay
// alone. `wait` counts the steps that the second game has taken while the first one waited. A link
// from release 0.1 has no `wait`, and its `step` counts the timeline that both games share.
// `review` opens the verdict on the decision that is due at `step`, or the summary without `step`.
// `review=start` also starts the review, and `review=last` means the decision that led to `step`.

// Browsers limit how often a page may rewrite its URL, and dragging the slider would exceed that.
const THROTTLE_MS = 150;

async function applyFragment(state) {
  const fields = new URLSearchParams(location.hash.slice(1));
  const getInteger = (name) => (/^\d+$/.test(fields.get(name)) ? Number(fields.get(name)) : null);
  const hasPosition = ["round", "seat", "beside"].some((name) => fields.has(name));
  if (hasPosition) await applyPosition(state, fields, getInteger);
  if (hasPosition || fields.has("player")) state.review.setPlayer(getInteger("player"));
  if (fields.has("review")) openReview(state, fields.get("review"), fields.has("step"));
}

function openReview(state, mode, hasStep) {
  const { round, step } = state.cursor;
  // A verdict is shown once its action has been made.
  if (hasStep && mode !== "last" && round.frames[step + 1]) state.goTo(round.number, step + 1);
  state.review.open(hasStep ? "decision" : "summary");
  if (mode === "start") state.review.startIfNew();
}

async function applyPosition(state, fields, getInteger) {
  const roundNumber = getInteger("round") ?? 1;
  state.setViewpoint(getInteger("seat"));
  await state.compareWith(getInteger("beside"));
  state.goToNearest(roundNumber, getInteger("step") ?? 0, getInteger("wait"));
  if (fields.get("step") === "parting") state.goToDivergence(roundNumber);
}

function buildFragment({ position, viewpoint, comparedGame, review }) {
  const fields = new URLSearchParams({ round: position.roundIndex + 1, step: position.ownStep });
  if (comparedGame) fields.set("wait", position.wait);
  if (viewpoint !== null) fields.set("seat", viewpoint);
  if (comparedGame) fields.set("beside", comparedGame.table);
  if (viewpoint === null && review.player !== null) fields.set("player", review.player);
  if (review.isShown && review.view === "decision") fields.set("review", "last");
  return `#${fields}`;
}

export async function syncWithFragment(state) {
  let timer = null;
  let nextFragment = buildFragment(state);
  let lastSeenFragment = location.hash;

  function writeFragment() {
    timer = null;
    // The user has just edited the URL, and the hashchange event has not arrived yet.
    if (location.hash !== lastSeenFragment) return;
    history.replaceState(null, "", nextFragment);
    lastSeenFragment = nextFragment;
  }

  await applyFragment(state);
  addEventListener("hashchange", () => {
    lastSeenFragment = location.hash;
    applyFragment(state);
  });
  state.subscribe(() => {
    if (buildFragment(state) === nextFragment) return;
    nextFragment = buildFragment(state);
    timer ??= setTimeout(writeFragment, THROTTLE_MS);
  });
}
