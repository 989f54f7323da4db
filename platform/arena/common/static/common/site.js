// Behaviour that every page shares. It also applies to content that htmx loads later.

const localTimeFormat = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "short", year: "numeric",
  hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});

function showLocalTimes() {
  for (const time of document.querySelectorAll("time[data-local]")) {
    time.textContent = localTimeFormat.format(new Date(time.dateTime));
    delete time.dataset.local;
  }
}

async function copyToClipboard(button) {
  const source = document.querySelector(button.dataset.copy);
  if (source.select) source.select();
  else getSelection().selectAllChildren(source);
  // Browsers do not offer navigator.clipboard on a site that is served over plain HTTP.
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

const offlineWarning = Object.assign(document.createElement("p"), {
  className: "callout warn offline",
  role: "status",
  textContent: "The arena is not responding, so this page may be out of date.",
});

showLocalTimes();
// On a phone, the form that was refused may be below the first screen.
document.querySelector("form .callout.bad:not(:empty), .field-error")?.scrollIntoView({ block: "center" });
document.addEventListener("htmx:load", showLocalTimes);
document.addEventListener("htmx:sendError", () => document.body.append(offlineWarning));
document.addEventListener("htmx:afterOnLoad", ({ detail }) => {
  // With 507 the disk is full, which the upload form explains itself.
  if (detail.xhr.status >= 500 && detail.xhr.status !== 507) document.body.append(offlineWarning);
  else offlineWarning.remove();
});

document.addEventListener("click", ({ target }) => {
  closeMenus(target);
  const button = target.closest("[data-copy]");
  if (button) copyToClipboard(button);
});

// A browser can point out an invalid field only if it is visible. Otherwise it refuses in silence.
document.addEventListener("invalid", ({ target }) => {
  for (const details of document.querySelectorAll("details")) {
    if (details.contains(target)) details.open = true;
  }
}, { capture: true });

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

// Signing in again in another tab changes the CSRF token. A form that htmx sends stays on its page,
// with its file and its text, so it only needs the new token.
document.addEventListener("htmx:configRequest", ({ detail }) => {
  const token = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  if (token && detail.verb === "post") detail.parameters.csrfmiddlewaretoken = token;
});

// Back may restore a page exactly as it was left, with its button still disabled for the request.
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("[data-disabled-by-htmx]")) {
    button.disabled = false;
    delete button.dataset.disabledByHtmx;
  }
});
