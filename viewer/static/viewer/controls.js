// The playback buttons and the slider under the table, and the options above it.

import { createButton, html, setCssVariables, svg } from "./dom.js";
import { describePosition } from "./formatting.js";
import { SPEEDS } from "./state.js";
import { getActiveCursor } from "./timeline.js";

const ICON_PATHS = {
  action: "M9 6l6 6-6 6",
  trick: "M6 6l6 6-6 6M13 6l6 6-6 6",
  round: "M7 6l6 6-6 6M18 6v12",
  play: "M8 5.5v13l11-6.5z",
  pause: "M7 6h3v12H7zM14 6h3v12h-3z",
};

function createIcon(name) {
  const path = svg("path", { d: ICON_PATHS[name] });
  return svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, path);
}

export function createPlayButton(state) {
  const button = createButton({ class: "v-button v-play", onclick: () => state.togglePlay() });
  state.subscribe(() => {
    const label = state.isPlaying ? "Pause" : "Play";
    if (button.ariaLabel === label) return;
    button.ariaLabel = button.title = label;
    button.replaceChildren(createIcon(label.toLowerCase()));
  });
  return button;
}

function createStepButton(state, unit, direction) {
  const steps = { action: state.stepByAction, trick: state.stepByTrick, round: state.stepByRound };
  const label = `${direction > 0 ? "Next" : "Previous"} ${unit}`;
  const onclick = () => steps[unit].call(state, direction);
  const classes = direction > 0 ? "v-button" : "v-button v-mirrored";
  const attributes = { class: classes, "aria-label": label, title: label, onclick };
  return createButton(attributes, createIcon(unit));
}

function createSlider(state) {
  const oninput = () => state.seek(input.valueAsNumber);
  const input = html("input", { type: "range", min: 0, "aria-label": "Position", oninput });
  state.subscribe(() => {
    input.max = state.positions.length - 1;
    input.value = state.index;
    input.setAttribute("aria-valuetext", describePosition(getActiveCursor(state.position)));
    setCssVariables(input, { progress: `${(100 * state.index) / input.max}%` });
  });
  return input;
}

/** `choices` are pairs of a value and its label. */
export function createMenu(state, label, choices, getValue, setValue) {
  let usedPointer = false;
  const onpointerdown = () => (usedPointer = true);
  const onkeydown = () => (usedPointer = false);
  const onchange = () => {
    setValue(choices[select.selectedIndex][0]);
    // If the menu kept the focus, the arrow keys would change it and not step through the game.
    if (usedPointer) select.blur();
  };
  const listeners = { onpointerdown, onkeydown, onchange };
  const options = choices.map(([, text]) => html("option", {}, text));
  const select = html("select", { "aria-label": label, title: label, ...listeners }, options);
  state.subscribe(() => {
    select.selectedIndex = choices.findIndex(([value]) => value === getValue());
  });
  return select;
}

export function createPlaybackControls(state, timelineMarks, mistakeControls) {
  const speeds = SPEEDS.map((speed) => [speed, `${speed}×`]);
  const setSpeed = (speed) => state.setSpeed(speed);
  return html(
    "div",
    { class: "v-playback", role: "group", "aria-label": "Playback" },
    html(
      "div",
      { class: "v-buttons" },
      ["round", "trick", "action"].map((unit) => createStepButton(state, unit, -1)),
      createPlayButton(state),
      ["action", "trick", "round"].map((unit) => createStepButton(state, unit, 1)),
    ),
    html("div", { class: "v-timeline" }, timelineMarks, createSlider(state)),
    mistakeControls,
    createMenu(state, "Speed", speeds, () => state.speed, setSpeed),
  );
}

export function createViewpointMenu(state) {
  const seats = state.payload.places.map((direction, seat) => [seat, `View as ${direction}`]);
  const choices = [[null, "Show all hands"], ...seats];
  const setViewpoint = (seat) => state.setViewpoint(seat);
  return createMenu(state, "Hands shown", choices, () => state.viewpoint, setViewpoint);
}

/** Creates a toggle button if there is one other table, and a menu if there are more. */
export function createSideBySideControl(state) {
  const { tables } = state.payload;
  if (tables.length === 0) return null;
  if (tables.length > 1) {
    const others = tables.map((table) => [table, `Add table ${table}`]);
    const choices = [[null, "One table"], ...others];
    const getTable = () => state.comparedGame?.table ?? null;
    const setTable = (table) => state.compareWith(table);
    return createMenu(state, "Side by side", choices, getTable, setTable);
  }
  const onclick = () => state.compareWith(state.comparedGame ? null : tables[0]);
  const button = createButton({ onclick }, "Side by side");
  state.subscribe(() => (button.ariaPressed = String(state.comparedGame !== null)));
  return button;
}

const FOUR_COLOURS_STORAGE_KEY = "spar-four-colours";

export function createFourColoursButton(root) {
  const button = createButton({}, "Four colours");
  const setEnabled = (isEnabled) => {
    root.classList.toggle("v-four-colours", isEnabled);
    button.ariaPressed = String(isEnabled);
  };
  setEnabled(tryStorage((storage) => storage.getItem(FOUR_COLOURS_STORAGE_KEY)) === "true");
  button.addEventListener("click", () => {
    setEnabled(button.ariaPressed === "false");
    tryStorage((storage) => storage.setItem(FOUR_COLOURS_STORAGE_KEY, button.ariaPressed));
  });
  return button;
}

/** A browser may deny storage to an iframe. The choice then lasts until the page is closed. */
export function tryStorage(callback) {
  try {
    return callback(localStorage);
  } catch {
    return null;
  }
}
