// The buttons and the scrubber under the table, and the options above it.

import { html, setProperties, svg } from "./dom.js";
import { SPEEDS } from "./player.js";
import { whereabouts } from "./words.js";

const ICONS = {
  action: "M9 6l6 6-6 6",
  trick: "M6 6l6 6-6 6M13 6l6 6-6 6",
  round: "M7 6l6 6-6 6M18 6v12",
  play: "M8 5.5v13l11-6.5z",
  pause: "M7 6h3v12H7zM14 6h3v12h-3z",
};

const icon = (name) =>
  svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export function playButton(player) {
  const onclick = () => player.togglePlay();
  const button = html("button", { type: "button", class: "v-button v-play", onclick });
  player.subscribe(() => {
    const label = player.playing ? "Pause" : "Play";
    if (button.ariaLabel === label) return;
    button.ariaLabel = button.title = label;
    button.replaceChildren(icon(label.toLowerCase()));
  });
  return button;
}

function stepButton(player, unit, direction) {
  const steps = { action: player.stepAction, trick: player.stepTrick, round: player.stepRound };
  const label = `${direction > 0 ? "Next" : "Previous"} ${unit}`;
  const onclick = () => steps[unit].call(player, direction);
  const kind = direction > 0 ? "v-button" : "v-button v-back";
  const attributes = { type: "button", class: kind, "aria-label": label, title: label, onclick };
  return html("button", attributes, icon(unit));
}

function scrubber(player) {
  const oninput = () => player.seek(input.valueAsNumber);
  const input = html("input", { type: "range", min: 0, "aria-label": "Position", oninput });
  player.subscribe(() => {
    const { round, frame } = player.position.at.find((own) => !own.over);
    input.max = player.positions.length - 1;
    input.value = player.index;
    input.setAttribute("aria-valuetext", whereabouts(round, frame));
    setProperties(input, { done: `${(100 * player.index) / input.max}%` });
  });
  return input;
}

/** `choices` are pairs of a value and its label. */
function menu(player, label, choices, read, write) {
  let clicked = false;
  const onpointerdown = () => (clicked = true);
  const onkeydown = () => (clicked = false);
  const onchange = () => {
    write(choices[select.selectedIndex][0]);
    if (clicked) select.blur(); // Or the arrow keys would go on choosing, and not step the game.
  };
  const listeners = { onpointerdown, onkeydown, onchange };
  const options = choices.map(([, text]) => html("option", {}, text));
  const select = html("select", { "aria-label": label, title: label, ...listeners }, options);
  player.subscribe(() => (select.selectedIndex = choices.findIndex(([value]) => value === read())));
  return select;
}

export function transport(player) {
  const speeds = SPEEDS.map((speed) => [speed, `${speed}×`]);
  const setSpeed = (speed) => player.setSpeed(speed);
  return html(
    "div",
    { class: "v-transport", role: "group", "aria-label": "Playback" },
    html(
      "div",
      { class: "v-buttons" },
      ["round", "trick", "action"].map((unit) => stepButton(player, unit, -1)),
      playButton(player),
      ["action", "trick", "round"].map((unit) => stepButton(player, unit, 1)),
    ),
    scrubber(player),
    menu(player, "Speed", speeds, () => player.speed, setSpeed),
  );
}

export function viewpointMenu(player) {
  const seats = player.story.places.map((place, seat) => [seat, `As ${place} saw it`]);
  const choices = [[null, "All hands open"], ...seats];
  const write = (seat) => player.setViewpoint(seat);
  return menu(player, "Hands shown", choices, () => player.viewpoint, write);
}

/** A switch if there is one other table, and a menu if there are more. */
export function besideControl(player) {
  const { tables } = player.story;
  const write = (table) => player.setBeside(table);
  if (tables.length === 0) return null;
  if (tables.length > 1) {
    const choices = [[null, "One table"], ...tables.map((each) => [each, `Beside table ${each}`])];
    return menu(player, "Side by side", choices, () => player.beside?.table ?? null, write);
  }
  const onclick = () => write(player.beside ? null : tables[0]);
  const button = html("button", { type: "button", class: "v-button", onclick }, "Side by side");
  player.subscribe(() => (button.ariaPressed = String(player.beside !== null)));
  return button;
}

const FOUR_COLOURS = "spar-four-colours";

export function colourButton(root) {
  const button = html("button", { type: "button", class: "v-button" }, "Four colours");
  const set = (on) => (button.ariaPressed = String(root.classList.toggle("v-four-colours", on)));
  set(remembered((storage) => storage.getItem(FOUR_COLOURS)) === "true");
  button.addEventListener("click", () => {
    const on = set(button.ariaPressed === "false");
    remembered((storage) => storage.setItem(FOUR_COLOURS, on));
  });
  return button;
}

/** A frame on another site may be refused storage. The choice then lasts as long as the page. */
function remembered(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
