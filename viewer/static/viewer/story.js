// The document that viewer/payload.py writes, made ready to show. It holds every fact about the
// game, so nothing in these modules knows a rule.

const split = (cards) => (cards ? cards.split(" ") : []);

/** A stored frame holds only what changed. Give each the whole state. */
function expand(changes) {
  let state = {};
  return changes.map((change) => {
    state = { ...state, ...change };
    return {
      ...state,
      hands: state.hands.map(split),
      discards: state.discards.map(split),
      stock: split(state.stock),
    };
  });
}

export const sideOf = (story, seat) => story.sides.findIndex((seats) => seats.includes(seat));

export async function fetchStory(address) {
  const unreachable = "The replay could not be loaded. Check the connection and try again.";
  const response = await fetch(address).catch(() => null);
  const body = await response?.json().catch(() => null);
  if (!response?.ok || !body) throw new Error(body?.detail ?? unreachable);
  return readStory(body);
}

/** The game of another table, which is fetched if the story does not hold it yet. */
export async function gameAt(story, table) {
  const held = () => story.games.find((game) => game.table === table);
  if (!held()) story.games.push(...(await fetchStory(story.elsewhere[table])).games);
  return held();
}

export function readStory(story) {
  for (const round of story.games.flatMap((game) => game.rounds)) {
    round.frames = expand(round.frames);
  }
  return story;
}

/**
 * Every position of one game, or of several in step with each other. A position's `at` has the
 * round and step of each game. Tables may take different numbers of decisions before the first
 * card, so the shorter waits; a game that is over stays at its end.
 */
export function timeline(games) {
  const positions = [];
  const longest = Math.max(...games.map((game) => game.rounds.length));
  for (let round = 0; round < longest; round += 1) {
    const rounds = games.map((game) => game.rounds[round]).filter(Boolean);
    const opening = Math.max(...rounds.map((each) => each.opening));
    const last = opening + Math.max(...rounds.map((each) => each.frames.length - 1 - each.opening));
    for (let step = 0; step <= last; step += 1) {
      positions.push({ round, step, at: games.map((game) => follow(game, round, step, opening)) });
    }
  }
  return positions;
}

function follow(game, index, step, opening) {
  const round = game.rounds[index] ?? game.rounds.at(-1);
  const last = round.frames.length - 1;
  const wanted = step > opening ? round.opening + step - opening : Math.min(step, round.opening);
  const over = index >= game.rounds.length;
  const own = over ? last : Math.min(wanted, last);
  return { round, step: own, frame: round.frames[own], over };
}

/**
 * Where two tables first decide otherwise on one deal and, if that was before the play, where
 * they first play another card. Each is a pair of steps, one for each table.
 */
export function partings(first, second) {
  const from = (...steps) => {
    for (; ; steps = steps.map((step) => step + 1)) {
      const [one, other] = [first, second].map((round, i) => round.frames[steps[i]]?.action);
      if (!one || !other) return null;
      if (["seat", "type", "choice"].some((key) => one[key] !== other[key])) return steps;
    }
  };
  const decision = from(1, 1);
  if (!decision) return [];
  const card = decision[0] <= first.opening && from(first.opening + 1, second.opening + 1);
  return card ? [decision, card] : [decision];
}
