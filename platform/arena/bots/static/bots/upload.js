// Drag and drop for the upload form. htmx sends the form, so an error keeps the file and the text.

import { listDroppedFiles, packFiles, listPickedFiles } from "./pack_folder.js";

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

async function chooseFolder(name, listFiles) {
  showStatus(`Packing ${name}…`);
  disableButtons(true);
  try {
    const skipped = new Set();
    const files = await listFiles(skipped);
    const count = `${files.length} file${files.length === 1 ? "" : "s"}`;
    const detail = skipped.size ? `Left out: ${[...skipped].sort().join(", ")}` : "";
    chooseFile(await packFiles(name, files, maxBytes), `${name} (${count})`, detail);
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
  const name = target.files[0].webkitRelativePath.split("/")[0];
  const files = [...target.files];
  target.value = "";
  chooseFolder(name, (skipped) => listPickedFiles(files, skipped));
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
  chooseFolder(entries.length === 1 ? entries[0].name : "bot", async (skipped) => {
    const found = [];
    for (const entry of entries) {
      for await (const file of listDroppedFiles(entry, skipped, entries.length === 1)) found.push(file);
    }
    return found;
  });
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
