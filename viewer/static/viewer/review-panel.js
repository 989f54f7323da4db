// The Review tab: how far the review has got, and then its summary or the current decision.

import { createButton, html, keepDrawn, setCssVariables } from "./dom.js";
import { isFinished } from "./review.js";
import { isWorking } from "./review-client.js";
import { createSummary } from "./review-summary.js";
import { createDecisionView, createTryLink } from "./review-verdict.js";

const VIEWS = { summary: "Summary", decision: "This decision" };
const INTRODUCTION =
  "A review shows what each bid and card cost, and what would have been better. " +
  "It judges a player only by what that player knew.";

function describeProgress({ review: { status }, viewpoint }) {
  if (status.state === "starting") return "Starting the review…";
  if (status.state === "queued") return "The review is waiting in the queue.";
  // One seat does not know how many rounds the game will have.
  if (viewpoint !== null || !(status.total > 1)) return "Reviewing the game…";
  return `Reviewing round ${Math.min(status.done + 1, status.total)} of ${status.total}…`;
}

function createProgressBar({ done, total }) {
  const bar = html("div", { class: "v-progress" });
  setCssVariables(bar, { done: total ? done / total : 0 });
  return bar;
}

function describeCoverage({ rounds }) {
  if (rounds.length === 0) return "This review covers no round.";
  const [first, last] = [rounds[0].round, rounds.at(-1).round];
  return `This review covers only ${first === last ? `round ${last}` : `rounds ${first} to ${last}`}.`;
}

function createStartControl(review) {
  const { state, signInUrl } = review.status;
  const classes = "v-button v-primary";
  if (signInUrl) return html("a", { class: classes, href: signInUrl }, "Sign in to review");
  const label = state === "failed" ? "Try again" : "Review this game";
  return review.canStart && createButton({ class: classes, onclick: () => review.start() }, label);
}

function createStatus(state) {
  const { status, data } = state.review;
  const paragraph = (...content) => html("p", {}, content);
  const command = [html("code", {}, "spar view REPLAY --review"), "."];
  const error = status.error && html("p", { class: "v-review-error" }, status.error);
  const message = status.message ? ` ${status.message}` : "";
  if (isWorking(status)) {
    const progress = paragraph(html("b", {}, describeProgress(state)), message);
    // A link may have started the review, so this can be a person's first sight of one.
    return [progress, createProgressBar(status), error ?? null, !data && paragraph(INTRODUCTION)];
  }
  switch (status.state) {
    case "done":
      if (!data || data.rounds.length === data.round_count) return null;
      return paragraph(describeCoverage(data), !isFinished(data) && [" To finish it, run ", command]);
    case "exported":
      return [
        paragraph(html("b", {}, "This game has not been reviewed.")),
        paragraph(INTRODUCTION),
        paragraph("To review it, run ", command),
      ];
    case "unavailable":
      return paragraph(html("b", {}, "This game cannot be reviewed."), message);
    case "failed":
      return [
        paragraph(html("b", {}, "The review did not finish."), message),
        error,
        createStartControl(state.review),
      ];
    default:
      return [paragraph(INTRODUCTION, message), error, createStartControl(state.review)];
  }
}

function createViewSwitch(state) {
  const buttons = Object.entries(VIEWS).map(([view, label]) => {
    const button = createButton({ onclick: () => state.review.open(view) }, label);
    state.subscribe(() => (button.ariaPressed = String(state.review.view === view)));
    return button;
  });
  return html("div", { class: "v-review-switch" }, buttons);
}

export function createReviewPanel(state) {
  const { review } = state;
  const status = html("div", { class: "v-review-status", role: "status" });
  const getStatusInputs = () => [review.status, review.data, state.viewpoint];
  keepDrawn(state, status, getStatusInputs, () => createStatus(state));

  const body = html("div", { class: "v-review-body" });
  const getView = () => (review.data ? review.view : null);
  const getInputs = () => {
    if (getView() === "summary") return review.inputs;
    // A round that arrives must not redraw a verdict that is being read.
    return [getView(), state.cursor.frame, state.viewpoint, review.verdict?.step ?? review.data];
  };
  const createBody = () => {
    if (getView() === null) return createTryLink(state);
    return getView() === "summary" ? createSummary(state) : createDecisionView(state);
  };
  keepDrawn(state, body, getInputs, createBody);

  const viewSwitch = createViewSwitch(state);
  let shownView = null;
  state.subscribe(() => {
    viewSwitch.hidden = getView() === null;
    if (getView() !== shownView) body.closest(".v-tabpanel")?.scrollTo(0, 0);
    shownView = getView();
  });
  return [status, viewSwitch, body];
}
