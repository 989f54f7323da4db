// The Copy position button, and the dialog that shows what was copied.

import { createButton, html, setChildren } from "./dom.js";
import { findDecisionStep, formatPosition } from "./position-text.js";

const TITLE = "Copy position";

async function copy(textarea) {
  textarea.select();
  try {
    await navigator.clipboard.writeText(textarea.value);
    return true;
  } catch {
    // There is no clipboard API over plain HTTP, and an iframe may not be allowed to use it.
    return document.execCommand("copy");
  }
}

function createContent({ payload, game, cursor, viewpoint }) {
  const { round } = cursor;
  const step = cursor.isGameOver ? null : findDecisionStep(round, cursor.step);
  if (step === null) return html("p", {}, "No seat has a decision here. Go to an earlier step.");
  const direction = payload.places[round.frames[step].due];
  const text = formatPosition(payload, game, round, step, viewpoint);
  if (text === null) {
    const own = payload.places[viewpoint];
    const problem = `It is ${direction}’s turn, and ${own} cannot see those cards.`;
    return html("p", {}, `${problem} Go to one of ${own}’s turns, or show all hands.`);
  }
  const rows = Math.min(text.split("\n").length, 16);
  const attributes = { readonly: "", rows, wrap: "off", "aria-label": "Position" };
  const command = `spar ask BOT REPLAY --round ${round.number} --step ${step}`;
  return [
    html("p", {}, html("strong", { role: "status" }), ` ${direction} decides at table ${game.table}.`),
    html("textarea", attributes, text),
    html(
      "p",
      {},
      ["Paste it into a text file, fill in ", html("code", {}, "expect"), " or "],
      [html("code", {}, "avoid"), ", and run ", html("code", {}, "spar test BOT FILE"), "."],
    ),
    html("p", {}, "To ask a bot from the replay, run ", html("code", {}, command), "."),
  ];
}

export function createCopyPositionButton(state) {
  const dialog = html("dialog", { class: "v-help v-position", "aria-label": TITLE });
  async function onclick() {
    state.seek(state.index); // This pauses the game.
    const close = createButton({ onclick: () => dialog.close() }, "Close");
    setChildren(dialog, html("h2", {}, TITLE), createContent(state), close).showModal();
    const textarea = dialog.querySelector("textarea");
    if (!textarea) return;
    const status = dialog.querySelector("[role=status]");
    status.textContent = (await copy(textarea)) ? "Copied." : "Copy the selected text.";
  }
  return [createButton({ onclick }, TITLE), dialog];
}
