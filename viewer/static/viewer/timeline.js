// Lines up the games that are shown, so that they can be stepped through together.

/**
 * Returns every position of one or more games. A position has a `roundIndex`, a `step`, and in
 * `cursors` the `round`, `step` and `frame` of each game. If one table needs fewer decisions
 * before the first lead, it waits for the other. A game that is over stays at its last frame.
 */
export function buildTimeline(games) {
  const positions = [];
  const roundCount = Math.max(...games.map((game) => game.rounds.length));
  for (let roundIndex = 0; roundIndex < roundCount; roundIndex += 1) {
    const rounds = games.map((game) => game.rounds[roundIndex]).filter(Boolean);
    const stepsBeforePlay = Math.max(...rounds.map((round) => round.opening));
    const stepsOfPlay = Math.max(...rounds.map((round) => round.frames.length - 1 - round.opening));
    for (let step = 0; step <= stepsBeforePlay + stepsOfPlay; step += 1) {
      const cursors = games.map((game) => buildCursor(game, roundIndex, step, stepsBeforePlay));
      positions.push({ roundIndex, step, cursors });
    }
  }
  return positions;
}

function buildCursor(game, roundIndex, sharedStep, stepsBeforePlay) {
  const isGameOver = roundIndex >= game.rounds.length;
  const round = game.rounds[roundIndex] ?? game.rounds.at(-1);
  const lastStep = round.frames.length - 1;
  const alignedStep =
    sharedStep > stepsBeforePlay
      ? round.opening + sharedStep - stepsBeforePlay
      : Math.min(sharedStep, round.opening);
  const step = isGameOver ? lastStep : Math.min(alignedStep, lastStep);
  return { round, step, frame: round.frames[step], isGameOver };
}

/** Returns the cursor of the first game that is still being played at this position. */
export const getActiveCursor = ({ cursors }) => cursors.find((cursor) => !cursor.isGameOver);

/**
 * Finds the first decision that differs between two tables' rounds. If it is before the first
 * lead, also finds the first card that differs. Each is a pair of steps, one for each table.
 */
export function findDivergences(first, second) {
  const searchFrom = (...steps) => {
    for (; ; steps = steps.map((step) => step + 1)) {
      const [one, other] = [first, second].map((round, i) => round.frames[steps[i]]?.action);
      if (!one || !other) return null;
      if (["seat", "type", "choice"].some((key) => one[key] !== other[key])) return steps;
    }
  };
  const decision = searchFrom(1, 1);
  if (!decision) return [];
  const card = decision[0] <= first.opening && searchFrom(first.opening + 1, second.opening + 1);
  return card ? [decision, card] : [decision];
}
