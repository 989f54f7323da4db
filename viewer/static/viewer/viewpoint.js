// What can be seen from a viewpoint, which is a seat's number, or null to show everything.

/** Whether the viewpoint sees what only this seat is told, such as its discards and its notes. */
export const canSeePrivate = (viewpoint, seat) => viewpoint === null || viewpoint === seat;

/** The engine says, in `unseen`, which seats have not yet been shown their own hands. */
export const canSeeHand = (viewpoint, seat, frame) =>
  viewpoint === null || (viewpoint === seat && !frame.unseen.includes(seat));

/** Another seat's action loses its time and its note, and also its cards if they were hidden. */
export function getKnownAction(action, viewpoint) {
  if (!action || canSeePrivate(viewpoint, action.seat)) return action;
  const { seat, type, choice, deed, veiled, receiver } = action;
  if (veiled && receiver !== viewpoint) return { seat, type, deed: veiled };
  return { seat, type, choice, deed };
}

/** Returns a round as it was known at a step. Before its last step, it has `isInProgress`. */
export function getKnownRound(round, viewpoint, step = round.frames.length - 1) {
  if (viewpoint === null) return round;
  const frames = round.frames
    .slice(0, step + 1)
    .map((frame) => ({ ...frame, action: getKnownAction(frame.action, viewpoint) }));
  const { gathered, winner } = frames.at(-1);
  const tricks = round.tricks.slice(0, winner === null ? gathered : gathered + 1);
  const isInProgress = frames.length < round.frames.length;
  return { ...round, frames, tricks, isInProgress, sheet: isInProgress ? null : round.sheet };
}

/**
 * Returns a game as it was known at a cursor. Before its end, it has `isInProgress` and no result.
 * Whatever describes more than the current frame must be drawn from this, or it tells too much.
 */
export function getKnownGame(game, cursor, viewpoint) {
  if (viewpoint === null) return game;
  const rounds = [
    ...game.rounds.slice(0, cursor.round.number - 1).map((each) => getKnownRound(each, viewpoint)),
    getKnownRound(cursor.round, viewpoint, cursor.step),
  ];
  const moments = game.moments.flatMap((moment) => getKnownMoment(moment, rounds, viewpoint) ?? []);
  const isInProgress = cursor.frame !== game.rounds.at(-1).frames.at(-1);
  const withheld = isInProgress && { result: null, reason: null };
  return { ...game, rounds, moments, isInProgress, ...withheld };
}

function getKnownMoment(moment, knownRounds, viewpoint) {
  const round = knownRounds[moment.round - 1];
  // A set or a nil is described by how its round ended.
  if (!moment.fault) return round?.sheet ? moment : null;
  const frame = round?.frames[moment.step];
  if (!frame) return null;
  // The full message lists the cards that the seat could have played.
  return canSeePrivate(viewpoint, frame.fault.seat) ? moment : { ...moment, text: frame.remark };
}
