// Names the seats and sides as this player sees them.

export class Seating {
  /** `ownSeat` is null for a spectator. */
  constructor({ places, sides }, seats, ownSeat) {
    Object.assign(this, { seats, ownSeat, directions: places, sideSeats: sides });
    const count = places.length;
    // The table is turned so that the player is at the bottom. Each seat keeps its compass name.
    this.positions = places.map((_, seat) => places[(seat - (ownSeat ?? 0) + count) % count]);
    this.ownSide = ownSeat === null ? null : this.getSide(ownSeat);
    this.partner = sides[this.ownSide]?.find((seat) => seat !== ownSeat) ?? null;
    // The viewer's drawing code reads these two.
    this.colours = sides.map((_, side) => side);
    this.sides = sides.map((_, side) => this.#nameSide(side));
  }

  getSide(seat) {
    return this.sideSeats.findIndex((seats) => seats.includes(seat));
  }

  /** A bot is called by its direction if it has a partner, or sits at several seats. */
  getName(seat) {
    if (seat === this.ownSeat) return "You";
    const { name, kind } = this.seats[seat];
    if (kind === "bot" && this.sideSeats[0].length > 1) return this.directions[seat];
    const isUnique = this.seats.filter((other) => other.name === name).length === 1;
    return isUnique ? name : this.directions[seat];
  }

  #nameSide(side) {
    const seats = this.sideSeats[side];
    const names = seats.map((seat) => this.getName(seat));
    if (seats[1] === this.ownSeat) names.reverse();
    return names.join(" & ");
  }
}
