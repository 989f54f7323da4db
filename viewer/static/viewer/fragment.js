// The position in the address: #round=3&step=17&seat=2&beside=1. `step=parting` is the first
// decision of that round at which the tables part.

// Browsers refuse to rewrite the address many times a second, as a drag of the scrubber would.
const SETTLE_MS = 150;

async function read(player) {
  const fields = new URLSearchParams(location.hash.slice(1));
  if (!["round", "seat", "beside"].some((name) => fields.has(name))) return;
  const whole = (name) => (/^\d+$/.test(fields.get(name)) ? Number(fields.get(name)) : null);
  const round = whole("round") ?? 1;
  player.setViewpoint(whole("seat"));
  await player.setBeside(whole("beside"));
  player.goNear(round, whole("step") ?? 0);
  if (fields.get("step") === "parting") player.goToParting(round);
}

function fragment({ position, viewpoint, beside }) {
  const fields = new URLSearchParams({ round: position.round + 1, step: position.step });
  if (viewpoint !== null) fields.set("seat", viewpoint);
  if (beside) fields.set("beside", beside.table);
  return `#${fields}`;
}

export async function keepInAddress(player) {
  let timer = null;
  let wanted = fragment(player);
  let known = location.hash;

  function write() {
    timer = null;
    if (location.hash !== known) return; // The reader has just changed it, and hashchange is due.
    history.replaceState(null, "", wanted);
    known = wanted;
  }

  await read(player);
  addEventListener("hashchange", () => {
    known = location.hash;
    read(player);
  });
  player.subscribe(() => {
    if (fragment(player) === wanted) return;
    wanted = fragment(player);
    timer ??= setTimeout(write, SETTLE_MS);
  });
}
