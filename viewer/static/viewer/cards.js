// The cards on one felt. Each keeps its element, so that a change of place is a movement.

import { html, setProperties, svg } from "./dom.js";
import { arrange } from "./layout.js";
import { knows } from "./words.js";

export class Cards {
  element = html("div", { class: "v-cards" });
  #drawn = new Map();
  #looks = new Map();

  constructor(story, onPick) {
    this.story = story;
    const onclick = ({ currentTarget: { dataset } }) => dataset.card && onPick(dataset.card);
    for (const card of story.games[0].rounds[0].deck) {
      this.#drawn.set(card, html("div", { onclick }, svg("svg", {}, svg("use"))));
    }
    this.element.append(...this.#drawn.values());
  }

  /** Without a movement, put the whole deck face down at a point, to be dealt from there. */
  stack([x, y]) {
    this.element.classList.add("v-still");
    for (const card of this.#drawn.keys()) this.#place({ card, pile: "stock", x, y }, 0, []);
    this.element.getBoundingClientRect();
  }

  /** `motion` is "still" after a jump, "deal", "sweep" when a trick is taken away, or "move". */
  show(layout, { round, frame }, viewpoint, { motion, marked }) {
    this.element.className = `v-cards v-${motion}`;
    const choosing = marked && frame.legal.length > 0 && knows(viewpoint, frame.due);
    const spots = arrange(layout, this.story, round, frame, viewpoint);
    this.element.hidden = spots.length === 0;
    spots.forEach((spot, order) => {
      const marks = [];
      if (choosing && spot.pile === `hand-${frame.due}`) {
        marks.push(frame.legal.includes(spot.card) ? "v-legal" : "v-illegal");
      }
      if (spot.pile === "trick" && spot.seat === frame.winner) marks.push("v-winning");
      const holder = frame.received.findIndex((cards) => cards.includes(spot.card));
      if (spot.open && spot.pile === `hand-${holder}`) marks.push("v-received");
      this.#place(spot, order, marks);
    });
  }

  #place({ card, body = card, pile, x, y, open, tilt = 0 }, order, marks) {
    const look = [card, pile, x, y, open, tilt, order, marks].join();
    if (this.#looks.get(body) === look) return;
    this.#looks.set(body, look);
    const element = this.#drawn.get(body);
    element.className = ["v-card", ...(open ? [`suit-${card[1]}`] : []), ...marks].join(" ");
    element.dataset.pile = pile;
    if (open) element.dataset.card = card;
    else delete element.dataset.card;
    const [use, face] = [element.querySelector("use"), `#card-${open ? card : "back"}`];
    if (use.getAttribute("href") !== face) use.setAttribute("href", face);
    setProperties(element, { x: x.toFixed(2), y: y.toFixed(2), tilt, order });
  }
}
