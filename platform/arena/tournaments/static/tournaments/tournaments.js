// Marks the reader's own bots, traces a bot's path under the pointer, and keeps the reader's place
// when a new revision of the page arrives. Sections are the same for everyone, so this is done here.

const scrolled = new Map();
let traced;

function markSeeds(className, seeds) {
  for (const part of document.querySelectorAll("#live [data-seed]")) {
    part.classList.toggle(className, seeds.includes(part.dataset.seed));
  }
}

function settle() {
  markSeeds("mine", document.querySelector("[data-mine]")?.dataset.mine.split(" ") ?? []);
  for (const strip of document.querySelectorAll("[data-keep-scroll], .chips")) {
    const current = strip.querySelector("[aria-current]");
    const centred = current && current.offsetLeft - strip.offsetLeft - strip.clientWidth / 3;
    strip.scrollLeft = scrolled.get(strip.id) ?? centred ?? 0;
  }
  traced = undefined;
}

function trace({ target }) {
  const seed = target.closest?.(".side")?.dataset.seed;
  if (seed === traced) return;
  traced = seed;
  for (const part of document.querySelectorAll(".bracket [data-seed]")) {
    part.classList.toggle("traced", part.dataset.seed === seed);
  }
}

function guessTimeZone(select) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...select.options].some((option) => option.value === zone)) select.value = zone;
}

document.addEventListener("htmx:beforeSwap", () => {
  for (const strip of document.querySelectorAll("[data-keep-scroll]")) {
    scrolled.set(strip.id, strip.scrollLeft);
  }
});
document.addEventListener("htmx:afterSwap", settle);
// A tab that nobody is looking at does not poll.
document.addEventListener("htmx:beforeRequest", (event) => document.hidden && event.preventDefault());
document.addEventListener("pointerover", trace);
document.querySelectorAll("[data-guess-zone] [name=time_zone]").forEach(guessTimeZone);
settle();
