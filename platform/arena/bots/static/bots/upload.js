// Drag and drop for the upload form. htmx sends it, so a refusal keeps the file and what was typed.

import { droppedFiles, pack, pickedFiles } from "./pack_folder.js";

const part = (id) => document.getElementById(id);
const drop = part("drop");
const mostBytes = Number(drop.dataset.mostBytes);

function say(text) {
  const strong = Object.assign(document.createElement("strong"), { textContent: text });
  part("chosen").replaceChildren(strong);
}

function refuse(problem) {
  part("problem").textContent = problem;
  part("file").value = "";
  drop.classList.remove("filled");
  say("Drop your bot here");
}

function choose(file, label = file?.name) {
  if (!file || file.size > mostBytes) return refuse(drop.dataset.tooLarge);
  const chosen = new DataTransfer();
  chosen.items.add(file);
  part("file").files = chosen.files;
  part("problem").textContent = "";
  drop.classList.add("filled");
  say(label);
}

async function chooseFolder(name, listFiles) {
  say(`Packing ${name}…`);
  part("send").disabled = true;
  try {
    const files = await listFiles();
    const count = `${files.length} file${files.length === 1 ? "" : "s"}`;
    choose(await pack(name, files, mostBytes), `${name} (${count})`);
  } catch {
    refuse("The browser could not read that folder. Pack it as a zip, and choose that.");
  } finally {
    part("send").disabled = false;
  }
}

part("pick-file").hidden = part("pick-folder").hidden = false;
part("file").classList.add("visually-hidden");

part("file").addEventListener("change", ({ target }) => {
  if (target.files.length) choose(target.files[0]);
  else refuse("");
});

part("folder").addEventListener("change", ({ target }) => {
  if (!target.files.length) return;
  const name = target.files[0].webkitRelativePath.split("/")[0];
  const files = pickedFiles(target.files);
  target.value = "";
  chooseFolder(name, () => files);
});

// The whole page takes a drop, since a near miss would make the browser leave it for the file.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  drop.classList.add("over");
});

document.addEventListener("dragleave", () => drop.classList.remove("over"));

document.addEventListener("drop", (event) => {
  drop.classList.remove("over");
  const { files, items } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (entries.length < 2 && !entries[0]?.isDirectory) return choose(files[0]);
  chooseFolder(entries.length === 1 ? entries[0].name : "bot", async () => {
    const found = [];
    for (const entry of entries) for await (const file of droppedFiles(entry)) found.push(file);
    return found;
  });
});

document.addEventListener("htmx:xhr:progress", ({ detail }) => {
  if (!detail.total) return;
  Object.assign(part("sent"), { hidden: false, max: detail.total, value: detail.loaded });
});

document.addEventListener("htmx:sendError", () => {
  part("sent").hidden = true;
  refuse("The upload did not arrive. The connection broke, or the file has changed. Choose it again.");
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { status, responseURL } = detail.xhr;
  if (status === 200 && new URL(responseURL).pathname === location.pathname) return;
  detail.shouldSwap = false;
  part("sent").hidden = true;
  if (status === 413) {
    refuse("That is larger than this arena, or the proxy before it, accepts.");
  } else if (status >= 500) {
    part("problem").textContent = "The arena could not take the upload just now. Try again soon.";
  } else {
    part("problem").textContent = "You are no longer signed in as this bot's owner. Reload the page.";
  }
});
