// The full-screen view. It shows its slides in turn, and takes keys from a keyboard or a clicker.

const SECONDS_PER_SLIDE = 10;
const ERROR_SECONDS = 4;
let slideIndex = 0;
let isPaused = false;
let timer;

function showSlides() {
  let hasSeveralSlides = false;
  for (const { children: slides } of document.querySelectorAll(".slides")) {
    // The index is negative after stepping back from the first slide.
    const current = ((slideIndex % slides.length) + slides.length) % slides.length;
    [...slides].forEach((slide, index) => (slide.hidden = index !== current));
    hasSeveralSlides ||= slides.length > 1;
  }
  const button = document.querySelector("#pause-slides");
  button.hidden = !hasSeveralSlides;
  button.ariaPressed = isPaused;
}

/** Move by this many slides, and restart the timer. */
function moveSlides(count) {
  slideIndex += count;
  showSlides();
  clearTimeout(timer);
  if (!isPaused) timer = setTimeout(() => moveSlides(1), SECONDS_PER_SLIDE * 1000);
}

function togglePause() {
  isPaused = !isPaused;
  moveSlides(0);
}

function toggleFullScreen() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.();
}

/** Post the form without leaving the page, which would end full screen. A poll shows the round. */
async function revealRound(form) {
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const error = page.querySelector(".screen-message");
  if (error) document.querySelector(".screen").append(error);
  setTimeout(() => error?.remove(), ERROR_SECONDS * 1000);
  slideIndex = 0;
  moveSlides(0);
}

const KEY_ACTIONS = {
  ArrowRight: () => moveSlides(1),
  PageDown: () => moveSlides(1),
  ArrowLeft: () => moveSlides(-1),
  PageUp: () => moveSlides(-1),
  " ": togglePause,
  f: toggleFullScreen,
  r: () => document.querySelector("#reveal")?.requestSubmit(),
};
const BUTTON_ACTIONS = { "pause-slides": togglePause, "fill-screen": toggleFullScreen };

document.addEventListener("keydown", (event) => {
  const action = KEY_ACTIONS[event.key] ?? KEY_ACTIONS[event.key.toLowerCase()];
  const pressesButton = event.key === " " && event.target.closest("button");
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || pressesButton || hasModifier || event.repeat) return;
  event.preventDefault();
  action();
});
document.addEventListener("click", ({ target }) => BUTTON_ACTIONS[target.id]?.());
document.addEventListener("submit", (event) => {
  event.preventDefault();
  revealRound(event.target);
});
document.addEventListener("htmx:afterSwap", showSlides);
moveSlides(0);
