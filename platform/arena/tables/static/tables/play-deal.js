// Connects the replay viewer to the tables.

// "Play this deal" offers the round and the seat that the viewer is showing.
const menu = document.querySelector(".play-deal");
menu?.addEventListener("toggle", () => {
  const position = new URLSearchParams(location.hash.slice(1));
  for (const select of menu.querySelectorAll("select")) {
    const shown = [...select.options].find(({ value }) => value === position.get(select.name));
    if (shown && menu.open) shown.selected = true;
  }
});

// The viewer's "Try it yourself" is a link to a page with one button. A plain click skips that page.
const tryForm = document.querySelector("#try-form");
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href*='/try/?']");
  if (!link || !tryForm || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  tryForm.action = link.href;
  tryForm.requestSubmit();
});
// After Back, the same position is a new try, and not the second half of a double click.
addEventListener("pageshow", () => {
  if (tryForm) tryForm.elements.form_id.value += crypto.getRandomValues(new Uint32Array(1));
});
