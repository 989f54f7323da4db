// Builds the viewer in the element of class `viewer`. The payload is at its `data-src` URL, or
// else in the page. With `data-preview`, the viewer is only a table that plays automatically.
// docs/viewer.md explains `data-review-url` and `data-try-url`.

import { createScoreChart, createTimeChart } from "./charts.js";
import { createComparison } from "./comparison.js";
import {
  createFourColoursButton,
  createPlayButton,
  createPlaybackControls,
  createSideBySideControl,
  createViewpointMenu,
} from "./controls.js";
import { createCopyPositionButton } from "./copy-position.js";
import { html, keepDrawn, setChildren } from "./dom.js";
import { syncWithFragment } from "./fragment.js";
import { installShortcuts } from "./keyboard.js";
import { createPanels } from "./panels.js";
import { expandPayload, fetchPayload } from "./payload.js";
import { createChanceChart } from "./review-chart.js";
import {
  createMistakeControls,
  createReviewButton,
  createTimelineMarks,
  revealReview,
} from "./review-controls.js";
import { createAnnouncer } from "./screen-reader.js";
import { ViewerState } from "./state.js";
import { installSwipe } from "./swipe.js";
import { Table } from "./table.js";

function loadPayload({ dataset }) {
  if (dataset.src) return fetchPayload(dataset.src);
  return expandPayload(JSON.parse(document.getElementById("payload").textContent));
}

function createResult(state) {
  const createContent = () => {
    const { result, reason, isInProgress } = state.knownGame;
    if (!isInProgress) return [html("strong", {}, result), " ", reason];
    const direction = state.payload.places[state.viewpoint];
    return [html("strong", {}, `As ${direction} saw it.`), " The result is shown at the end."];
  };
  return keepDrawn(state, html("p", { class: "v-result" }), () => [state.knownGame], createContent);
}

async function buildFullViewer(root, state, tables) {
  const fourColoursButton = createFourColoursButton(root);
  const options = [
    createViewpointMenu(state),
    createReviewButton(state),
    createSideBySideControl(state),
    fourColoursButton,
    createCopyPositionButton(root, state),
  ];
  for (const table of tables) installSwipe(state, table.felt);
  await syncWithFragment(state);
  const help = installShortcuts(root, state, fourColoursButton);
  const charts = [createChanceChart(state), createScoreChart(state), createTimeChart(state)];
  setChildren(
    root,
    html(
      "div",
      { class: "v-layout" },
      html(
        "div",
        { class: "v-header" },
        createResult(state),
        html("div", { class: "v-options" }, options, help),
      ),
      html(
        "div",
        { class: "v-stage" },
        html("div", { class: "v-tables" }, tables.map((table) => table.element)),
        createPlaybackControls(state, createTimelineMarks(state), createMistakeControls(state)),
      ),
      createComparison(state),
      createPanels(state),
      html("div", { class: "v-charts" }, charts),
    ),
  );
  state.subscribe(() => {
    root.classList.toggle("v-comparing", state.comparedGame !== null);
    root.classList.toggle("v-reviewing", state.review.isShown);
  });
  root.append(createAnnouncer(state));
}

function buildPreview(root, state, [table]) {
  setChildren(root, table.element, createPlayButton(state));
  state.goTo(1, state.game.rounds[0].opening);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) state.togglePlay();
}

async function mount(root) {
  let payload;
  try {
    payload = await loadPayload(root);
  } catch (error) {
    setChildren(root, html("p", { class: "v-message", role: "alert" }, error.message));
    return;
  }
  // The sprite is safe to insert as markup: it comes from viewer/cards.py, never from a bot.
  document.body.insertAdjacentHTML("beforeend", payload.sprite);
  const state = new ViewerState(payload, root.dataset);
  const gameIndexes = payload.tables.length > 0 ? [0, 1] : [0];
  const tables = gameIndexes.map((gameIndex) => new Table(state, gameIndex));
  await ("preview" in root.dataset ? buildPreview : buildFullViewer)(root, state, tables);
  state.subscribe(() => tables.forEach((table) => table.draw()));
  if (!("preview" in root.dataset)) revealReview(root, state);
}

mount(document.querySelector(".viewer"));
