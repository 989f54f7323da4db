// Marks the reader's own bots, highlights the bot under the pointer throughout the bracket, and keeps
// scroll positions when a poll replaces the page. The server sends every reader the same sections,
// so it cannot mark their bots itself.

const scrollPositions = new Map();
let highlightedSeed;

function markOwnBots() {
  const seeds = document.querySelector("[data-mine]")?.dataset.mine.split(" ") ?? [];
  for (const element of document.querySelectorAll("#live [data-seed]")) {
    element.classList.toggle("mine", seeds.includes(element.dataset.seed));
  }
}

function saveScrollPositions() {
  for (const element of document.querySelectorAll("[data-keep-scroll]")) {
    scrollPositions.set(element.id, element.scrollLeft);
  }
}

/** Where no position was saved, scroll the current tab or round into view. */
function restoreScrollPositions() {
  for (const element of document.querySelectorAll("[data-keep-scroll], .chips")) {
    const current = element.querySelector("[aria-current]");
    const toCurrent = current && current.offsetLeft - element.offsetLeft - element.clientWidth / 3;
    element.scrollLeft = scrollPositions.get(element.id) ?? toCurrent ?? 0;
  }
}

/** Shrink each name on the podium until its longest word fits, so that no word is broken. */
function fitPodiumNames() {
  for (const name of document.querySelectorAll(".podium p > *")) {
    name.style.fontSize = "";
    if (name.scrollWidth <= name.clientWidth) continue;
    const size = parseFloat(getComputedStyle(name).fontSize);
    name.style.fontSize = `${Math.floor((size * name.clientWidth) / name.scrollWidth)}px`;
  }
}

/** A browser refuses in silence to submit a hidden field that is invalid, unless it is read-only. */
function skipHiddenSettings() {
  for (const input of document.querySelectorAll(":is(.for-swiss, .for-league, .pass-mark) input")) {
    input.readOnly = !input.offsetParent;
  }
}

function setUpPage() {
  fitPodiumNames();
  markOwnBots();
  restoreScrollPositions();
  highlightedSeed = undefined;
}

function highlightBot({ target }) {
  const seed = target.closest?.(".side")?.dataset.seed;
  if (seed === highlightedSeed) return;
  highlightedSeed = seed;
  for (const element of document.querySelectorAll(".bracket [data-seed]")) {
    element.classList.toggle("highlighted", element.dataset.seed === seed);
  }
}

function guessTimeZone(select) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
}

document.addEventListener("htmx:beforeSwap", saveScrollPositions);
document.addEventListener("htmx:afterSwap", setUpPage);
// A hidden browser tab does not poll.
document.addEventListener("htmx:beforeRequest", (event) => document.hidden && event.preventDefault());
document.addEventListener("pointerover", highlightBot);
document.addEventListener("change", skipHiddenSettings);
addEventListener("pageshow", skipHiddenSettings);
addEventListener("resize", fitPodiumNames);
document.querySelectorAll("[data-guess-zone] [name=time_zone]").forEach(guessTimeZone);
setUpPage();
