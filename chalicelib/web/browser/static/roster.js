// The list of profiles works without this. It ticks a whole page, and keeps addresses short.
"use strict";

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.closest("#profiles")) return;
  const ticks = [...document.querySelectorAll("input")].filter((box) => box.name === "ids");
  if (target.id === "tick-page") ticks.forEach((box) => (box.checked = target.checked));
  // A live update would take the ticks away.
  const isIdle = !ticks.some((box) => box.checked);
  target.closest("#profiles")?.toggleAttribute("data-live", isIdle);
});

// A question must not be confirmed once the boxes above it say something else.
document.addEventListener("input", ({ target }) => {
  if (target instanceof Element && target.closest("#bulk-values")) {
    document.getElementById("bulk-question")?.remove();
  }
});

document.addEventListener("formdata", (event) => {
  if (!(event.target instanceof Element) || event.target.id !== "roster-filter") return;
  const { formData } = /** @type {FormDataEvent} */ (event);
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
});
