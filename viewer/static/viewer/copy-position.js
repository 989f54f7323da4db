// The Copy position button, and the dialog that shows what was copied.

import { createButton, html } from "./dom.js";
import { findDecisionStep, formatPosition } from "./position-text.js";
import { findDivergences } from "./timeline.js";
import { getKnownRound } from "./viewpoint.js";

const TITLE = "Copy position";

async function copy(textarea) {
  const focused = document.activeElement;
  textarea.select();
  try {
    await navigator.clipboard.writeText(textarea.value);
    return true;
  } catch {
    // There is no clipboard API over plain HTTP, and an iframe may not be allowed to use it.
    textarea.focus();
    const isCopied = document.execCommand("copy");
    if (isCopied) focused.focus();
    return isCopied;
  }
}

/** Whether the viewer is at one of the decisions that the comparison says differ. */
function isAtDivergence({ cursors }, viewpoint) {
  if (cursors.length < 2 || cursors[0].round.number !== cursors[1].round.number) return false;
  const rounds = cursors.map(({ round }) => getKnownRound(round, viewpoint));
  return findDivergences(...rounds).some(([step]) => step === cursors[0].step);
}

/** Lists the next decision and the one just made, at each table, if the viewpoint may see them. */
function listDecisions({ payload, games, position, viewpoint }) {
  // A report's worst deal opens just after the tables diverge, and that is the decision to test.
  const prefersLast = isAtDivergence(position, viewpoint);
  return position.cursors.flatMap(({ round, step: shownStep, frame, isGameOver }, gameIndex) => {
    const game = games[gameIndex];
    const steps = [findDecisionStep(round, shownStep), frame.action ? shownStep - 1 : null];
    return steps.flatMap((step) => {
      const text = step !== null && formatPosition(payload, game, round, step, viewpoint);
      if (!text || isGameOver) return [];
      const seat = round.frames[step].due;
      const subject = `${game.seats[seat]} (${payload.places[seat]})`;
      const deed = step === shownStep ? "decides next" : (frame.action ?? frame.fault).deed;
      const command = `spar ask BOT REPLAY --round ${round.number} --step ${step}`;
      const label = `Table ${game.table}: ${subject} ${deed}`;
      return { text, command, label, isPreferred: prefersLast && step !== shownStep };
    });
  });
}

function explainNoDecision({ payload, position, viewpoint }) {
  if (viewpoint === null || position.cursors.every(({ frame }) => frame.due === null)) {
    return "No seat has a decision here. Go to an earlier step.";
  }
  const own = payload.places[viewpoint];
  return `${own} cannot see the cards of the seat that decides. Go to one of ${own}’s turns.`;
}

/** Returns the dialog's content, and a function that copies the chosen decision. */
function createChooser(decisions) {
  const options = decisions.map(({ label }) => html("option", {}, label));
  const select = html("select", { "aria-label": "Decision", onchange: copyChosen }, options);
  select.selectedIndex = Math.max(decisions.findIndex(({ isPreferred }) => isPreferred), 0);
  const textarea = html("textarea", { readonly: "", "aria-label": "Text" });
  const [status, command] = [html("strong", { role: "status" }), html("code")];
  async function copyChosen() {
    const decision = decisions[select.selectedIndex];
    textarea.value = decision.text;
    textarea.rows = decision.text.split("\n").length;
    command.textContent = decision.command;
    status.textContent = (await copy(textarea)) ? "Copied." : "Copy the selected text.";
  }
  const code = (text) => html("code", {}, text);
  const usage = [" Paste it into a file, fill in ", code("expect"), " or ", code("avoid")];
  const content = [
    select,
    textarea,
    html("p", {}, status, usage, ", and run ", code("spar test BOT FILE"), "."),
    html("p", {}, "With that table’s replay, you can also run: ", command),
  ];
  return [content, copyChosen];
}

function openDialog(root, state) {
  state.seek(state.index); // This pauses the game.
  const decisions = listDecisions(state);
  const [content, copyChosen] =
    decisions.length > 0 ? createChooser(decisions) : [html("p", {}, explainNoDecision(state))];
  const dialog = html(
    "dialog",
    { class: "v-help v-copy", "aria-label": TITLE, onclose: () => dialog.remove() },
    html("h2", {}, TITLE),
    content,
    createButton({ onclick: () => dialog.close() }, "Close"),
  );
  root.append(dialog);
  dialog.showModal();
  copyChosen?.();
}

export function createCopyPositionButton(root, state) {
  return createButton({ onclick: () => openDialog(root, state) }, TITLE);
}
