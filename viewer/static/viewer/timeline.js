// Lines up the games that are shown, so that they can be stepped through together.

/**
 * Returns every position of one or more games. A position has a `roundIndex`, a `step`, and in
 * `cursors` the `round`, `step` and `frame` of each game. A game that is over stays at its last
 * frame. `ownStep` is the step of the first game that has this round, and `wait` is the number of
 * positions for which that game has stayed there.
 */
export function buildTimeline(games) {
  const positions = [];
  const roundCount = Math.max(...games.map((game) => game.rounds.length));
  for (let roundIndex = 0; roundIndex < roundCount; roundIndex += 1) {
    let cursors = games.map(({ rounds }) => {
      if (rounds[roundIndex]) return buildCursor(rounds[roundIndex], 0);
      return { ...buildCursor(rounds.at(-1), rounds.at(-1).frames.length - 1), isGameOver: true };
    });
    for (let step = 0; cursors; step += 1) {
      const ownStep = getActiveCursor({ cursors }).step;
      const previous = step > 0 && positions.at(-1);
      const wait = previous.ownStep === ownStep ? previous.wait + 1 : 0;
      positions.push({ roundIndex, step, ownStep, wait, cursors });
      cursors = advance(cursors);
    }
  }
  return positions;
}

function buildCursor(round, step) {
  return { round, step, frame: round.frames[step], isGameOver: false };
}

/** Moves the most urgent cursors one step, while the others wait. Returns null at the end. */
function advance(cursors) {
  const highest = Math.max(...cursors.map(getUrgency));
  if (highest === 0) return null;
  return cursors.map((cursor) =>
    getUrgency(cursor) === highest ? buildCursor(cursor.round, cursor.step + 1) : cursor,
  );
}

/** A table catches up after a fault, which took a step, and both reach the first lead together. */
function getUrgency({ round, step, frame }) {
  if (step === round.frames.length - 1) return 0;
  if (frame.fault) return 3;
  return step < round.opening ? 2 : 1;
}

/** Returns the cursor of the first game that is still being played at this position. */
export const getActiveCursor = ({ cursors }) => cursors.find((cursor) => !cursor.isGameOver);

/** Returns the action or the fault that led to a step, if there is one. */
export const getDecision = ({ frames }, step) => frames[step]?.action ?? frames[step]?.fault;

/**
 * Finds the first decision that differs between two tables' rounds. If it is before the first
 * lead, also finds the first card that differs. Each is a pair of steps, one for each table.
 * A fault counts as a decision.
 */
export function findDivergences(first, second) {
  const searchFrom = (...steps) => {
    for (; ; steps = steps.map((step) => step + 1)) {
      const [one, other] = [first, second].map((round, i) => getDecision(round, steps[i]));
      if (!one || !other) return null;
      if (["seat", "type", "choice"].some((key) => one[key] !== other[key])) return steps;
    }
  };
  const decision = searchFrom(1, 1);
  if (!decision) return [];
  const card = decision[0] <= first.opening && searchFrom(first.opening + 1, second.opening + 1);
  return card ? [decision, card] : [decision];
}
