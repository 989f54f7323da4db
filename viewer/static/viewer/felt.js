// The parts of a table that both a replay and a live game show. They take plain values.

import { createSideDot, html, setCssVariables, svg } from "./dom.js";
import { formatNumber, formatSigned, getSignClass, pluralise } from "./formatting.js";

export function placeAt(element, [x, y]) {
  element.classList.add("v-placed");
  setCssVariables(element, { x, y });
  return element;
}

export function createCard(tag, attributes) {
  return html(tag, attributes, svg("svg", { "aria-hidden": "true" }, svg("use")));
}

/** Shows a card's face or back on an element from `createCard`, and moves it to its place. */
export function drawCard(element, { card, pile, x, y, isFaceUp, tilt = 0 }, order, classes) {
  element.className = ["v-card", ...(isFaceUp ? [`suit-${card[1]}`] : []), ...classes].join(" ");
  element.dataset.pile = pile;
  if (isFaceUp) element.dataset.card = card;
  else delete element.dataset.card;
  const [use, symbol] = [element.querySelector("use"), `#card-${isFaceUp ? card : "back"}`];
  if (use.getAttribute("href") !== symbol) use.setAttribute("href", symbol);
  setCssVariables(element, { x: x.toFixed(2), y: y.toFixed(2), tilt, order });
}

/** `contract` is null before the side has bid, and `tricks` is null for a side of one seat. */
export function createScoreBox({ side, sideClass, name, score, contract, tricks, bags }) {
  const createFact = (fact, text) => html("span", { "data-fact": fact }, text);
  return html(
    "div",
    { class: `v-score ${sideClass}`, "data-side": side },
    html("span", { class: "v-score-name", title: name }, name),
    html("strong", { "data-fact": "score" }, formatNumber(score)),
    html(
      "span",
      { class: "v-score-facts" },
      createFact("contract", `bid ${contract ?? "–"}`),
      tricks !== null && createFact("taken", `took ${tricks}`),
      createFact("bags", pluralise(bags, "bag")),
    ),
  );
}

export function createNameplate({ seat, direction, name, classes, bid, isNil, tricks, isDealer }) {
  const createFact = (fact, text) => html("b", { "data-fact": fact }, text);
  const title = `${name}: ${direction}, seat ${seat}`;
  return html(
    "div",
    { class: `v-nameplate ${classes}`, "data-seat": seat, title },
    html("span", { class: "v-direction" }, direction[0]),
    html("span", { class: "v-name" }, name),
    html(
      "span",
      { class: "v-seat-facts" },
      html("span", {}, !isNil && "bid ", createFact("bid", bid ?? "–")),
      html("span", {}, "took ", createFact("tricks", tricks)),
    ),
    isDealer && html("span", { class: "v-dealer", title: "Dealer" }, "D"),
  );
}

/** Returns each side's points for a round, with their arithmetic. */
export function createSummaryLines(game, sheet) {
  return sheet.map(({ points, arithmetic }, side) =>
    html(
      "div",
      { class: "v-summary-line" },
      html("b", {}, createSideDot(game, side), game.sides[side]),
      html("strong", { class: getSignClass(points) }, formatSigned(points)),
      html("span", {}, arithmetic),
    ),
  );
}

export function createScoreCell({ score, points, arithmetic }) {
  return html(
    "td",
    {},
    html("span", { class: "v-total" }, formatNumber(score)),
    html("span", { class: `v-points ${getSignClass(points)}` }, formatSigned(points)),
    html("span", { class: "v-arithmetic" }, arithmetic),
  );
}
