// Fills the page's element of class `viewer`. Its story is at `data-src`, or else in the page.
// With `data-preview` it is only a table that plays by itself.

import { scoreChart, timeChart } from "./charts.js";
import { besideButtons, colourButton, playButton, transport, viewpointMenu } from "./controls.js";
import { fill, html } from "./dom.js";
import { comparison } from "./duplicate.js";
import { keepInAddress } from "./fragment.js";
import { keyboard, swipes } from "./keys.js";
import { panels } from "./panels.js";
import { Player } from "./player.js";
import { announcer } from "./speech.js";
import { readStory } from "./story.js";
import { Table } from "./table.js";

async function load(root) {
  if (!root.dataset.src) return JSON.parse(document.getElementById("story").textContent);
  const unreachable = "The replay could not be loaded. Check the connection and reload the page.";
  const response = await fetch(root.dataset.src).catch(() => null);
  const body = await response?.json().catch(() => null);
  if (!response?.ok || !body) throw new Error(body?.detail ?? unreachable);
  return body;
}

function whole(root, player, tables) {
  const colours = colourButton(root);
  const options = [viewpointMenu(player), besideButtons(player), colours];
  const { result, reason } = player.game;
  for (const table of tables) swipes(player, table.felt);
  fill(
    root,
    html(
      "div",
      { class: "v-layout" },
      html("p", { class: "v-verdict" }, html("strong", {}, result), " ", reason),
      html("div", { class: "v-options" }, options, keyboard(root, player, colours)),
      html("div", { class: "v-tables" }, tables.map((table) => table.element)),
      transport(player),
      comparison(player),
      panels(player),
      html("div", { class: "v-charts" }, scoreChart(player), timeChart(player)),
    ),
  );
  player.subscribe(() => root.classList.toggle("v-beside", player.beside !== null));
  keepInAddress(player);
  root.append(announcer(player));
}

function preview(root, player, [table]) {
  fill(root, table.element, playButton(player));
  player.goTo(1, player.game.rounds[0].opening);
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) player.togglePlay();
}

async function mount(root) {
  let story;
  try {
    story = readStory(await load(root));
  } catch (error) {
    fill(root, html("p", { class: "v-message", role: "alert" }, error.message));
    return;
  }
  // The drawings are our own, and the only markup that a story holds.
  document.body.insertAdjacentHTML("beforeend", story.sprite);
  const player = new Player(story);
  const tables = story.games.slice(0, 2).map((_, slot) => new Table(player, slot));
  ("preview" in root.dataset ? preview : whole)(root, player, tables);
  player.subscribe(() => tables.forEach((table) => table.draw()));
}

mount(document.querySelector(".viewer"));
