// What a table shows when it began at a position of a replay: a note, and the earlier tricks.

import { createTableHead, html } from "../viewer/dom.js";
import { createCardLabel } from "../viewer/formatting.js";
import { getTrickPlays } from "./round.js";

const describeChoice = ({ name, verdict }) => (verdict ? `${name}: ${verdict}.` : `${name}.`);

function getNote({ table: { deal, places, seat } }) {
  if (!deal.choices) {
    const headline = `Try it yourself: round ${deal.round}, ${deal.stage}.`;
    return ["", headline, `You play ${places[seat]}. What would you do?`];
  }
  const { you, original } = deal.choices;
  let detail = "In the game, a fault happened here.";
  if (original?.action === you.action) detail = "That was also the original choice.";
  else if (original) detail = `Originally it was ${describeChoice(original)}`;
  return [you.tone, `You chose ${describeChoice(you)}`, detail];
}

export function createTryNote(state) {
  const [headline, detail] = [html("strong"), html("span")];
  const element = html("p", { class: "t-try", role: "status" }, headline, " ", detail);
  state.subscribe(() => {
    const note = getNote(state);
    // A screen reader says a status again whenever its text is set.
    if (headline.textContent === note[1]) return;
    [element.dataset.tone, headline.textContent, detail.textContent] = note;
  });
  return element;
}

/** The player did not see these tricks being played, but the seat did. */
export function createEarlierTricks({ table: { deal, places, seat: ownSeat } }) {
  const createRow = (trick, index) => {
    const plays = getTrickPlays(trick, places.length).sort((a, b) => a.seat - b.seat);
    const cells = plays.map(({ seat, card }) =>
      html(
        "td",
        {},
        seat === trick.leader && html("abbr", { title: "Led" }, "▸"),
        createCardLabel(card),
        seat === trick.winner && html("small", {}, "won"),
      ),
    );
    return html("tr", {}, html("th", { scope: "row" }, index + 1), cells);
  };
  const names = places.map((place, seat) => (seat === ownSeat ? "You" : place));
  return html(
    "table",
    { class: "t-tricks" },
    html("caption", {}, "The tricks before you sat down. ▸ marks the lead."),
    createTableHead(html("abbr", { title: "Trick" }, "#"), ...names),
    html("tbody", {}, deal.earlier_tricks.map(createRow)),
  );
}
