// Keeps the position in the URL's fragment, such as #round=3&step=17&seat=2&beside=1.
// `step=parting` means the first decision of that round at which the two tables diverge.
// `step` counts the first game's steps, so that `spar ask` finds the same decision from that replay
// alone. `wait` counts the steps that the second game has taken while the first one waited. A link
// from release 0.1 has no `wait`, and its `step` counts the timeline that both games share.

// Browsers limit how often a page may rewrite its URL, and dragging the slider would exceed that.
const THROTTLE_MS = 150;

async function applyFragment(state) {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!["round", "seat", "beside"].some((name) => fields.has(name))) return;
  const getInteger = (name) => (/^\d+$/.test(fields.get(name)) ? Number(fields.get(name)) : null);
  const roundNumber = getInteger("round") ?? 1;
  state.setViewpoint(getInteger("seat"));
  await state.compareWith(getInteger("beside"));
  state.goToNearest(roundNumber, getInteger("step") ?? 0, getInteger("wait"));
  if (fields.get("step") === "parting") state.goToDivergence(roundNumber);
}

function buildFragment({ position, viewpoint, comparedGame }) {
  const fields = new URLSearchParams({ round: position.roundIndex + 1, step: position.ownStep });
  if (comparedGame) fields.set("wait", position.wait);
  if (viewpoint !== null) fields.set("seat", viewpoint);
  if (comparedGame) fields.set("beside", comparedGame.table);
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
