// The Review button, the marks over the slider, and the buttons that step through the mistakes.

import { createMenu } from "./controls.js";
import { createButton, html, keepDrawn, setCssVariables } from "./dom.js";
import { isWorking } from "./review-client.js";
import { describeMistake, MARKS } from "./review-text.js";

export function createReviewButton(state) {
  const { review } = state;
  if (review.status.state === "exported") return null;
  const onclick = () => {
    review.press();
    if (review.status.state === "done") return;
    // On a phone, the progress or the refusal may be below the window.
    document.querySelector(".v-review-status:not(:empty)")?.scrollIntoView({ block: "nearest" });
  };
  const button = createButton({ class: "v-button v-review-button", onclick });
  state.subscribe(() => {
    const { status, isShown } = review;
    const label = isWorking(status) ? "Reviewing…" : "Review";
    if (button.textContent !== label) button.textContent = label;
    button.dataset.state = status.state;
    button.ariaPressed = status.state === "done" ? String(isShown) : null;
  });
  return button;
}

/** On a phone, the review that a link has opened is below the window, so this scrolls to it. */
export async function revealReview(root, { review }) {
  // In a frame, this would also scroll the page around it.
  if (review.openCount === 0 || window.parent !== window) return;
  await review.firstPoll; // A stored review makes the page longer when it arrives.
  const panels = root.querySelector(".v-panels");
  if (panels.getBoundingClientRect().top < innerHeight) return;
  // A verdict makes sense only with its cards, and the table's caption has a short form of it.
  const part = review.view === "decision" ? root.querySelector(".v-stage") : panels;
  part.scrollIntoView({ block: "nearest" });
}

/** The Tab key skips these marks, because the buttons and keys for mistakes reach them all. */
export function createTimelineMarks(state) {
  const { review } = state;
  const createMarks = () => {
    const indexes = new Map();
    state.positions.forEach(({ cursors: [{ frame }] }, index) => {
      if (!indexes.has(frame)) indexes.set(frame, index);
    });
    return review.mistakes.map((decision) => {
      const { mark, round, step } = decision;
      const [title, onclick] = [describeMistake(state, decision), () => review.goTo(decision)];
      const attributes = { class: "v-mark", "data-mark": mark, title, onclick };
      const element = html("span", attributes, mark !== "inaccuracy" && MARKS[mark].symbol);
      const index = indexes.get(state.game.rounds[round - 1].frames[step]);
      setCssVariables(element, { at: index / (state.positions.length - 1) });
      return element;
    });
  };
  const element = html("div", { class: "v-timeline-marks", "aria-hidden": "true" });
  return keepDrawn(state, element, () => [...review.inputs, state.positions], createMarks);
}

function createMistakeButton(state, direction) {
  const label = `${direction > 0 ? "Next" : "Previous"} mistake`;
  const onclick = () => state.review.stepByMistake(direction);
  const text = direction > 0 ? "Mistake ›" : "‹ Mistake";
  const button = createButton({ "aria-label": label, onclick }, text);
  state.subscribe(() => {
    // One seat must not be told whether it has a mistake still to come.
    const isSecret = direction > 0 && state.viewpoint !== null;
    const isLast = !isSecret && !state.review.findMistake(direction);
    button.ariaDisabled = String(isLast);
    button.title = isLast ? `There is no ${direction > 0 ? "later" : "earlier"} mistake` : label;
  });
  return button;
}

export function createMistakeControls(state) {
  const { review, payload } = state;
  const choices = [[null, "All players"], ...payload.places.map((name, seat) => [seat, name])];
  const setPlayer = (seat) => review.setPlayer(seat);
  const menu = createMenu(state, "Whose mistakes", choices, () => review.player, setPlayer);
  state.subscribe(() => (menu.disabled = state.viewpoint !== null));
  const content = [createMistakeButton(state, -1), menu, createMistakeButton(state, 1)];
  return html("div", { class: "v-mistake-controls" }, content);
}
