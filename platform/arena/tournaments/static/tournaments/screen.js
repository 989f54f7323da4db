// The projector's view: what does not fit is shown in turns, and the keys work from a clicker.

const SECONDS_A_SHEET = 10;
let turn = 0;
let held = false;
let timer;

function show() {
  let several = false;
  for (const { children: sheets } of document.querySelectorAll(".sheets")) {
    const due = ((turn % sheets.length) + sheets.length) % sheets.length;
    [...sheets].forEach((sheet, index) => (sheet.hidden = index !== due));
    several ||= sheets.length > 1;
  }
  const button = document.querySelector("#turn");
  button.hidden = !several;
  button.ariaPressed = held;
}

function step(by) {
  turn += by;
  show();
  clearTimeout(timer);
  if (!held) timer = setTimeout(() => step(1), SECONDS_A_SHEET * 1000);
}

function hold() {
  held = !held;
  step(0);
}

function fill() {
  if (document.fullscreenElement) document.exitFullscreen();
  else document.documentElement.requestFullscreen?.();
}

// Without leaving the page, which would end the full screen. The next poll shows the round.
async function reveal(form) {
  const answer = await fetch(form.action, { method: "POST", body: new FormData(form) });
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const refusal = page.querySelector(".screen-message");
  if (refusal) document.querySelector(".screen").append(refusal);
  setTimeout(() => refusal?.remove(), 4000);
  turn = 0;
  step(0);
}

const KEYS = {
  ArrowRight: () => step(1),
  PageDown: () => step(1),
  ArrowLeft: () => step(-1),
  PageUp: () => step(-1),
  " ": hold,
  f: fill,
  r: () => document.querySelector("#reveal")?.requestSubmit(),
};

document.addEventListener("keydown", (event) => {
  const act = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const pressesButton = event.key === " " && event.target.closest("button");
  if (!act || pressesButton || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});
document.addEventListener("click", ({ target }) => ({ turn: hold, fill })[target.id]?.());
document.addEventListener("submit", (event) => {
  event.preventDefault();
  reveal(event.target);
});
document.addEventListener("htmx:afterSwap", show);
step(0);
