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

  /** Bots are called by their directions if they have partners, or if two have the same name. */
  getName(seat) {
    if (seat === this.ownSeat) return "You";
    const { name, kind } = this.seats[seat];
    const names = new Set(this.seats.map((each) => each.name));
    const usesDirections = this.sideSeats[0].length > 1 || names.size < this.seats.length;
    return kind === "bot" && usesDirections ? this.directions[seat] : name;
  }

  #nameSide(side) {
    const seats = this.sideSeats[side];
    const names = seats.map((seat) => this.getName(seat));
    if (seats[1] === this.ownSeat) names.reverse();
    return names.join(" & ");
  }
}
