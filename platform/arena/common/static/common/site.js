// What every page does. Each works on parts that htmx brings in later, too.

const localTime = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "short", year: "numeric",
  hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[data-local]")) {
    time.textContent = localTime.format(new Date(time.dateTime));
    delete time.dataset.local;
  }
}

async function copy(button) {
  const source = document.querySelector(button.dataset.copy);
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  // Browsers keep navigator.clipboard from an arena that is served over plain HTTP.
  if (navigator.clipboard) await navigator.clipboard.writeText(source.value ?? source.textContent);
  else document.execCommand("copy");
  button.dataset.label ??= button.textContent;
  button.textContent = "Copied";
  setTimeout(() => (button.textContent = button.dataset.label), 1500);
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.contains(except)) menu.open = false;
  }
}

const offline = Object.assign(document.createElement("p"), {
  className: "callout warn offline",
  role: "status",
  textContent: "The arena does not answer, so this page may be out of date.",
});

showLocalTimes();
document.addEventListener("htmx:load", showLocalTimes);
document.addEventListener("htmx:sendError", () => document.body.append(offline));
document.addEventListener("htmx:afterOnLoad", ({ detail }) => {
  if (detail.xhr.status >= 500) document.body.append(offline);
  else offline.remove();
});

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  const button = target.closest("[data-copy]");
  if (button) copy(button);
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") closeMenus(null);
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm ?? event.target.dataset.confirm;
  if (question && !confirm(question)) {
    event.preventDefault();
    event.stopPropagation();
  }
}, { capture: true });
