// Makes "Play this deal" offer the round and the seat that the replay viewer is showing.

const menu = document.querySelector(".play-deal");
menu?.addEventListener("toggle", () => {
  const position = new URLSearchParams(location.hash.slice(1));
  for (const select of menu.querySelectorAll("select")) {
    const shown = [...select.options].find(({ value }) => value === position.get(select.name));
    if (shown && menu.open) shown.selected = true;
  }
});
