// What can be seen from a viewpoint, which is a seat's number, or null to show everything.

/** Whether the viewpoint sees what only this seat is told, such as its discards and its notes. */
export const canSeePrivate = (viewpoint, seat) => viewpoint === null || viewpoint === seat;

/** The engine says, in `unseen`, which seats have not yet been shown their own hands. */
export const canSeeHand = (viewpoint, seat, frame) =>
  viewpoint === null || (viewpoint === seat && !frame.unseen.includes(seat));
