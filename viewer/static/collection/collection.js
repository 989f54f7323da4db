// The script of a page from viewer/collection.py. With a query such as ?item=3&table=1, it shows
// that game instead of the list. A link is then an ordinary navigation, so Back and reload work.

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

async function showGame(packed, table) {
  document.querySelector(".c-list").hidden = true;
  const payload = await unpack(packed.textContent);
  const index = Math.max(payload.games.findIndex((game) => String(game.table) === table), 0);
  const [game] = payload.games.splice(index, 1);
  const tables = payload.games.map((other) => other.table).sort();
  const script = Object.assign(document.createElement("script"), { type: "application/json", id: "payload" });
  script.textContent = JSON.stringify({ ...payload, games: [game, ...payload.games], tables, sprite: "" });
  document.body.append(script);
  document.title = `Board ${payload.board}, table ${game.table} · Spar`;
  document.querySelector(".c-game h1 span").textContent = payload.files[index];
  document.querySelector(".c-game").hidden = false;
  await import("main.js");
}

function installFilter(input) {
  const rows = [...document.querySelectorAll("tbody tr")];
  const filter = () => {
    const wanted = input.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(wanted);
  };
  input.addEventListener("input", filter);
  // After Back, the browser restores what was typed only once the page is shown.
  addEventListener("pageshow", () => setTimeout(filter));
}

const query = new URLSearchParams(location.search);
const packed = document.getElementById(`board-${query.get("item")}`);
const input = document.querySelector(".c-filter");
if (packed) showGame(packed, query.get("table"));
else if (input) installFilter(input);
