// The present round's decisions: those before the play as a list, then a row for each trick.

import { columnHeads, fill, html, link, markCurrent, remark } from "./dom.js";
import { cardLabel, deed, duration } from "./words.js";

/** For each step with an action, a button that goes there. */
function buttonsOf(player, round) {
  return round.frames.map(({ action, gathered, trick }, step) => {
    if (!action) return null;
    const words = `${player.story.places[action.seat]} ${deed(action, player.viewpoint)}`;
    const timed = action.ms !== undefined && player.viewpoint === null;
    // The arrow keys reach all of these, so they need not be sixty stops for the Tab key.
    const attributes = { tabindex: -1, title: timed ? `Decided in ${duration(action.ms)}` : null };
    const onclick = () => player.goTo(round.number, step);
    if (action.type !== "play") return link(onclick, attributes, words);

    const button = link(onclick, { ...attributes, "aria-label": words }, cardLabel(action.choice));
    button.classList.toggle("v-led", trick.length === 1);
    button.classList.toggle("v-won", round.tricks[gathered]?.winner === action.seat);
    return button;
  });
}

function arranged({ places }, round, buttons) {
  const calls = [];
  const tricks = [];
  round.frames.forEach(({ action, gathered }, step) => {
    if (action?.type === "play") (tricks[gathered] ??= [])[action.seat] = buttons[step];
    else if (action) calls.push(html("li", {}, buttons[step]));
  });
  const rows = tricks.map((cards, index) => {
    const cells = places.map((_, seat) => html("td", {}, cards[seat]));
    return html("tr", {}, html("th", { scope: "row" }, index + 1), cells);
  });
  const head = columnHeads("Trick", ...places);
  return [
    html("ol", {}, calls),
    rows.length > 0 && html("table", { class: "v-tricks" }, head, html("tbody", {}, rows)),
    remark(rows.length ? "A dot marks the lead, a frame the winner." : "No card was played."),
  ];
}

export function decisions(player) {
  const element = html("div", { class: "v-decisions" });
  let drawn = {};
  player.subscribe(() => {
    const { viewpoint } = player;
    const [{ round, step, frame }] = player.position.at;
    if (drawn.round !== round || drawn.viewpoint !== viewpoint) {
      drawn = { round, viewpoint, buttons: buttonsOf(player, round) };
      fill(element, arranged(player.story, round, drawn.buttons));
    }
    // One seat does not know what is to come.
    drawn.buttons.forEach((button, own) => {
      const open = round.frames[own].gathered === frame.gathered && frame.winner === null;
      button?.toggleAttribute("hidden", viewpoint !== null && own > step);
      button?.classList.toggle("v-undecided", viewpoint !== null && open);
    });
    markCurrent(drawn.buttons.filter(Boolean), drawn.buttons[step]);
  });
  return element;
}
