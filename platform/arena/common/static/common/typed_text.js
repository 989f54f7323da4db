// A refused action leads back to its page, with an error at the top. This puts back what was typed.

const STORAGE_KEY = "typed-text";
const TEXT_FIELDS = "textarea, input:is(:not([type]), [type=text])";
const CHANGING_FIELDS = ["csrfmiddlewaretoken", "form_id", "shown"];

/** Tell a form from the others on its page, some of which may have the same action. */
function identify(form) {
  const hidden = [...form.querySelectorAll("[type=hidden]")]
    .filter(({ name }) => !CHANGING_FIELDS.includes(name))
    .map(({ name, value }) => [name, value]);
  return JSON.stringify([location.pathname, form.getAttribute("action"), hidden]);
}

function save({ target: form }) {
  const fields = [...form.querySelectorAll(TEXT_FIELDS)];
  const texts = Object.fromEntries(fields.map(({ name, value }) => [name, value]));
  sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ id: identify(form), texts }));
}

function restore() {
  const saved = JSON.parse(sessionStorage.getItem(STORAGE_KEY));
  sessionStorage.removeItem(STORAGE_KEY);
  if (!saved || !document.querySelector("main > .callout.bad")) return;
  const form = [...document.forms].find((each) => identify(each) === saved.id);
  for (const field of form?.querySelectorAll(TEXT_FIELDS) ?? []) {
    field.value = saved.texts[field.name] ?? field.value;
    if (field.value) field.closest("details")?.setAttribute("open", "");
  }
}

restore();
document.addEventListener("submit", save);
