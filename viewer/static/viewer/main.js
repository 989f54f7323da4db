// Fills the page's element of class `viewer`. Its story is at `data-src`, or else in the page.
// With `data-preview` it is only a table that plays by itself.

import { scoreChart, timeChart } from "./charts.js";
import { besideControl, colourButton, playButton, transport, viewpointMenu } from "./controls.js";
import { fill, html } from "./dom.js";
import { comparison } from "./duplicate.js";
import { keepInAddress } from "./fragment.js";
import { keyboard, swipes } from "./keys.js";
import { panels } from "./panels.js";
import { Player } from "./player.js";
import { announcer } from "./speech.js";
import { fetchStory, readStory } from "./story.js";
import { Table } from "./table.js";

function load({ dataset }) {
  if (dataset.src) return fetchStory(dataset.src);
  return readStory(JSON.parse(document.getElementById("payload").textContent));
}

async function whole(root, player, tables) {
  const colours = colourButton(root);
  const options = [viewpointMenu(player), besideControl(player), colours];
  const { result, reason } = player.game;
  for (const table of tables) swipes(player, table.felt);
  await keepInAddress(player);
  fill(
    root,
    html(
      "div",
      { class: "v-layout" },
      html(
        "div",
        { class: "v-head" },
        html("p", { class: "v-verdict" }, html("strong", {}, result), " ", reason),
        html("div", { class: "v-options" }, options, keyboard(root, player, colours)),
      ),
      html("div", { class: "v-tables" }, tables.map((table) => table.element)),
      transport(player),
      comparison(player),
      panels(player),
      html("div", { class: "v-charts" }, scoreChart(player), timeChart(player)),
    ),
  );
  player.subscribe(() => root.classList.toggle("v-beside", player.beside !== null));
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
    story = await load(root);
  } catch (error) {
    fill(root, html("p", { class: "v-message", role: "alert" }, error.message));
    return;
  }
  // The drawings are our own, and the only markup that a story holds.
  document.body.insertAdjacentHTML("beforeend", story.sprite);
  const player = new Player(story);
  const tables = (story.tables.length > 0 ? [0, 1] : [0]).map((slot) => new Table(player, slot));
  await ("preview" in root.dataset ? preview : whole)(root, player, tables);
  player.subscribe(() => tables.forEach((table) => table.draw()));
}

mount(document.querySelector(".viewer"));
