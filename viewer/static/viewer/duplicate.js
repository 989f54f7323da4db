// What the two tables on show made of the same deal.

import { fill, html } from "./dom.js";
import { deed, signed, tone } from "./words.js";

function parting(player, number, steps, title) {
  const { story, games, viewpoint } = player;
  const sentences = games.map((game, slot) => {
    const { action } = game.rounds[number - 1].frames[steps[slot]];
    const who = `${game.seats[action.seat]} (${story.places[action.seat]})`;
    return html("span", {}, `Table ${game.table}: ${who} `, html("b", {}, deed(action, viewpoint)));
  });
  const onclick = () => player.goTo(number, steps[0]);
  const attributes = { type: "button", class: "v-difference", "data-step": steps[0], onclick };
  return html("button", attributes, html("small", {}, title), sentences);
}

function differences(player, number) {
  const titles = ["The tables first part here", "The first card that differs"];
  const found = player.partings(number);
  if (found.length > 0) return found.map((steps, i) => parting(player, number, steps, titles[i]));
  const both = player.games.every((game) => game.rounds[number - 1]);
  const text = both ? "No decision differs in this round." : "Only one table played this round.";
  return html("p", { class: "v-difference" }, text);
}

function outcome(player, number) {
  const sentences = player.games.map((game) => {
    const entries = game.rounds[number - 1]?.sheet?.map(({ points }, side) => [
      side > 0 && ", ",
      `${game.sides[side]} `,
      html("b", { class: tone(points) }, signed(points)),
    ]);
    return html("span", {}, `Table ${game.table}: `, entries ?? "not played out");
  });
  const title = html("small", {}, `Points in round ${number}`);
  return html("p", { class: "v-difference" }, title, sentences);
}

export function comparison(player) {
  const element = html("div", { class: "v-comparison" });
  let drawn = null;
  player.subscribe(() => {
    element.hidden = !player.beside && !player.trouble;
    if (player.trouble && drawn !== player.trouble) {
      drawn = player.trouble;
      fill(element, html("p", { class: "v-difference", role: "alert" }, player.trouble));
    }
    if (!player.beside) return;
    const number = player.position.round + 1;
    const subject = `${number} ${player.beside.table} ${player.viewpoint}`;
    if (subject !== drawn) fill(element, differences(player, number), outcome(player, number));
    drawn = subject;
    for (const button of element.querySelectorAll("button")) {
      button.ariaCurrent = String(Number(button.dataset.step) === player.position.at[0].step);
    }
  });
  return element;
}
