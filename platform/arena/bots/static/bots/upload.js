// Drag and drop for the upload form. htmx sends the form, so an error keeps the file and the text.

import { listFiles, makeDroppedNode, makePickedNode, packFiles } from "./pack_folder.js";

const MAX_SKIPPED_SHOWN = 8;
const byId = (id) => document.getElementById(id);
const dropZone = byId("drop-zone");
const maxBytes = Number(dropZone.dataset.maxMb) * 2 ** 20;

function showStatus(text, detail = "") {
  const strong = Object.assign(document.createElement("strong"), { textContent: text });
  byId("chosen").replaceChildren(strong, ...(detail ? [document.createElement("br"), detail] : []));
}

function showError(message) {
  byId("upload-error").textContent = message;
}

function disableButtons(disabled) {
  for (const button of byId("upload").querySelectorAll("button")) button.disabled = disabled;
}

function clearFile(message) {
  byId("entry-question")?.remove();
  showError(message);
  byId("file").value = "";
  dropZone.classList.remove("has-file");
  showStatus("Drop your bot here");
}

function chooseFile(file, label = file?.name, detail = "") {
  if (!file || file.size > maxBytes) return clearFile(dropZone.dataset.tooLargeMessage);
  // The question was about the previous file.
  byId("entry-question")?.remove();
  const chosen = new DataTransfer();
  chosen.items.add(file);
  byId("file").files = chosen.files;
  showError("");
  dropZone.classList.add("has-file");
  showStatus(label, detail);
}

function describeSkipped(paths) {
  const more = paths.length > MAX_SKIPPED_SHOWN ? ` and ${paths.length - MAX_SKIPPED_SHOWN} more` : "";
  return paths.length ? `Left out: ${paths.sort().slice(0, MAX_SKIPPED_SHOWN).join(", ")}${more}` : "";
}

async function chooseFolder({ name, getChildren }) {
  showStatus(`Packing ${name}…`);
  disableButtons(true);
  try {
    const [files, skipped] = [[], []];
    for await (const file of listFiles(await getChildren(), skipped)) files.push(file);
    const count = `${files.length} file${files.length === 1 ? "" : "s"}`;
    // An empty file stands in for each skipped one, so that the version's page also lists it.
    const placeholders = skipped.map((path) => [path, new Blob()]);
    chooseFile(await packFiles(name, [...files, ...placeholders], maxBytes), `${name} (${count})`, describeSkipped(skipped));
  } catch {
    clearFile("The browser could not read that folder. Put it in a zip file, and choose that file.");
  } finally {
    disableButtons(false);
  }
}

byId("pick-file").hidden = byId("pick-folder").hidden = false;
byId("file").classList.add("visually-hidden");

byId("file").addEventListener("change", ({ target }) => {
  if (target.files.length) chooseFile(target.files[0]);
  else clearFile("");
});

byId("folder").addEventListener("change", ({ target }) => {
  if (!target.files.length) return;
  const folder = makePickedNode([...target.files]);
  target.value = "";
  chooseFolder(folder);
});

// The whole page accepts a drop. Otherwise a near miss would make the browser open the file.
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  dropZone.classList.add("dragging");
});

document.addEventListener("dragleave", () => dropZone.classList.remove("dragging"));

document.addEventListener("drop", (event) => {
  dropZone.classList.remove("dragging");
  const { files, items } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (entries.length < 2 && !entries[0]?.isDirectory) return chooseFile(files[0]);
  const nodes = entries.map(makeDroppedNode);
  chooseFolder(nodes.length === 1 ? nodes[0] : { name: "bot", getChildren: () => nodes });
});

document.addEventListener("htmx:xhr:progress", ({ detail }) => {
  if (!detail.total || !byId("upload-progress")) return;
  Object.assign(byId("upload-progress"), { hidden: false, max: detail.total, value: detail.loaded });
});

// Back may show the page as it was left, at the end of an upload.
window.addEventListener("pageshow", ({ persisted }) => {
  if (persisted) byId("upload-progress").hidden = true;
});

document.addEventListener("htmx:sendError", () => {
  byId("upload-progress").hidden = true;
  clearFile("The upload failed because the connection broke or the file changed. Choose the file again.");
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { status, responseURL } = detail.xhr;
  if (status === 200 && new URL(responseURL).pathname === location.pathname) return;
  detail.shouldSwap = false;
  byId("upload-progress").hidden = true;
  if (status === 413) {
    clearFile("The upload is too large for this arena or its proxy. Upload something smaller.");
  } else if (status === 507) {
    showError("The arena's disk is full, so the upload was not saved. Tell its operator, and try again later.");
  } else if (status >= 500) {
    showError("The arena could not accept the upload. Try again in a moment.");
  } else {
    showError("You are no longer signed in as someone who may upload here. Sign in from another tab, and then upload again here.");
  }
});
