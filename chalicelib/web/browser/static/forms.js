// Makes a form act once, and keeps what was typed into it across a new sign-in.
"use strict";

const SETTLING_MS = 500;
const TYPED = "textarea, select, input:not([type=hidden], [type=file], [type=password], [name=confirm])";

/** @type {HTMLFormElement | undefined} */
let lastSent;
let settling = 0;

// A change moves rows and turns buttons into their opposites. So from sending until shortly after
// the answer is shown, the page takes no click: that one would be the second of a double click.
addEventListener("submit", ({ target: form }) => {
  if (!(form instanceof HTMLFormElement) || !form.ariaBusy) return;
  lastSent = form;
  clearTimeout(settling);
  document.body.classList.add("settling");
  new MutationObserver((_, observer) => {
    observer.disconnect();
    settling = setTimeout(() => document.body.classList.remove("settling"), SETTLING_MS);
  }).observe(form, { attributeFilter: ["aria-busy"] });
});

// The style sheet stops the pointer. These stop a key that is pressed twice or held down.
addEventListener(
  "click",
  (event) => {
    if (event.target instanceof Element && event.target.closest(".settling main button")) event.preventDefault();
  },
  { capture: true },
);
addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && event.target instanceof HTMLButtonElement) event.preventDefault();
});

/** @param {HTMLFormElement} form */
const typedFields = (form) => /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll(TYPED)]);

/** @param {HTMLFormElement} form */
function identity(form) {
  const hidden = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll(":scope > [type=hidden]")]);
  const subject = hidden.filter(({ name }) => name !== "csrf" && name !== "back").map(({ value }) => value);
  return JSON.stringify([form.getAttribute("action"), subject]);
}

/** @param {object} draft */
function keepDraft(draft) {
  try {
    sessionStorage.draft = JSON.stringify(draft);
  } catch {
    // It is too large to keep. The sign-in page still says that the form was not taken.
  }
}

// A form that was taken has been replaced by its answer.
addEventListener("pagehide", () => {
  if (!lastSent?.isConnected) return;
  const values = typedFields(lastSent).map(({ name, value, checked }) => [name, { value, checked }]);
  keepDraft({ form: identity(lastSent), values: Object.fromEntries(values) });
});

const draft = JSON.parse(sessionStorage.draft ?? "null");
delete sessionStorage.draft;
if (draft && document.getElementById("unsent")) {
  keepDraft({ ...draft, unsent: true });
} else if (draft?.unsent) {
  const form = [...document.forms].find((each) => identity(each) === draft.form);
  for (const field of form ? typedFields(form) : []) Object.assign(field, draft.values[field.name]);
}
