// The pages work without this. It keeps figures fresh, and a refused form's input in place.
"use strict";

/** @param {string} html */
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const address = () => location.href.split("#")[0];
/** @type {string | null} */
let shown = address();
let freshAt = new Date();
let changes = 0; // A refresh that began before a change must not undo what the change showed.

/**
 * An element that the page is sure to have.
 * @param {string} selector
 */
const element = (selector, page = document) => /** @type {HTMLElement} */ (page.querySelector(selector));

/** @param {Element} toast */
function showToast(toast) {
  element("#toasts").append(toast);
  if (toast.classList.contains("done")) setTimeout(() => toast.remove(), 6000);
}

/**
 * @param {HTMLFormElement} form
 * @param {string} message
 */
function showProblem(form, message) {
  const loneButton = form.classList.contains("inline");
  const problem = Object.assign(document.createElement("p"), {
    className: loneButton ? "toast done critical" : "problem",
    role: "alert",
    textContent: message,
  });
  loneButton ? showToast(problem) : form.append(problem);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  const data = new FormData(form, button);
  form.querySelector(".problem")?.remove();
  const file = data.get("file");
  if (file instanceof File && file.size > Number(form.dataset.maxBytes)) {
    return showProblem(form, "The file is too large. Split it, or use postbox watchers:import.");
  }
  const body = form.dataset.maxBytes ? data : new URLSearchParams(/** @type {any} */ (data));
  const action = form.getAttribute("action") ?? "";
  const reply = await fetch(action, { method: "POST", body });
  const page = parse(await reply.text());
  changes += 1;
  const preview = page.getElementById("preview");
  if (preview) {
    // Only the preview is replaced, so the form keeps its file.
    const focused = document.activeElement?.closest("#preview select")?.getAttribute("name");
    form.querySelector("#preview")?.remove();
    form.append(preview);
    return element(focused ? `#preview [name="${focused}"], #preview:not(:has(select))` : "#preview").focus();
  }
  if (!reply.ok) {
    const reason = page.querySelector(".problem")?.textContent;
    return showProblem(form, reason ?? `The server answered ${reply.status}.`);
  }
  if (!page.querySelector(".shell")) return location.assign(reply.url); // Signed out.
  const moved = reply.url !== address();
  // A new token's page has no address of its own, so reloading cannot create another.
  if (moved && reply.redirected) history.pushState(null, "", reply.url);
  shown = reply.redirected ? address() : null;
  document.title = page.title;
  element("nav").replaceWith(element("nav", page));
  element("main").replaceWith(element("main", page));
  page.querySelectorAll(".toast").forEach(showToast);
  const same = document.querySelector(`form[action="${CSS.escape(action)}"] button`);
  (same instanceof HTMLElement ? same : element("main")).focus({ preventScroll: true });
  if (moved) scrollTo(0, 0);
}

document.addEventListener("submit", async (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (form.getAttribute("method") !== "post" || form.id === "sign-in") return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  form.ariaBusy = "true";
  await send(form, event.submitter).catch(() => showProblem(form, "The server did not answer."));
  form.ariaBusy = null;
});

// A preview follows the choices in it. Another list or sheet makes its columns void.
document.addEventListener("change", ({ target }) => {
  const form = document.getElementById("preview")?.closest("form");
  if (!(target instanceof HTMLElement) || !form?.contains(target)) return;
  if (target.matches("[name=text], [name=file]")) return element("#preview").remove();
  if (target.matches("[name=sheet], [name=heading_row], [name=encoding]")) {
    form.querySelector(".choices")?.remove();
  }
  if (target.matches("select")) form.requestSubmit(element("[name=dry_run]"));
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.matches(".toast button")) target.parentElement?.remove();
  // The next page opens at its table, which may lie far down.
  if (target instanceof HTMLAnchorElement && target.closest("nav.pager")) {
    target.hash = target.closest("section[id]")?.id ?? "";
  }
  if (target.matches(".menu-button")) target.ariaExpanded = String(target.ariaExpanded !== "true");
  if (target.dataset.copy) {
    const field = /** @type {HTMLInputElement} */ (document.getElementById(target.dataset.copy));
    field.select();
    navigator.clipboard?.writeText(field.value).then(() => (target.textContent = "Copied"));
  }
});

addEventListener("popstate", () => address() !== shown && location.reload());

/** "Just now" is true only for a moment, so a page that stands still shows the times themselves. */
function fixTimes() {
  for (const time of document.querySelectorAll("time")) time.textContent = time.title;
}

/** @param {boolean} isStale */
function showStale(isStale) {
  element("main").style.filter = isStale ? "grayscale(1)" : "";
  if (!isStale) return document.getElementById("stale")?.remove();
  fixTimes();
  if (document.getElementById("stale")) return;
  const since = freshAt.toISOString().slice(0, 16).replace("T", " ");
  const textContent = `Postbox is not answering. This page shows how things stood at ${since} UTC.`;
  showToast(
    Object.assign(document.createElement("p"), { id: "stale", className: "toast critical", textContent }),
  );
}

async function refresh() {
  const began = changes;
  const reply = await fetch(location.href, { signal: AbortSignal.timeout(30_000) });
  if (!reply.ok && reply.status !== 404) throw new Error(`The server answered ${reply.status}.`);
  freshAt = new Date();
  if (reply.redirected) return location.assign(reply.url);
  const page = parse(await reply.text());
  page.querySelectorAll(".toast").forEach(showToast);
  if (began !== changes) return;
  const parts = [...document.querySelectorAll("[data-live]")];
  // What is shown no longer exists, as after an erasure, and must not stay on the screen.
  const isGone = reply.ok ? parts.some((part) => !page.getElementById(part.id)) : reply.status === 404;
  if (isGone && shown === address()) return location.reload();
  for (const part of parts) {
    const fresh = page.getElementById(part.id);
    // Rows must not move under the keyboard, a selection, or a pointer that is about to click.
    const inUse = part.querySelector(":focus-visible, button:hover, [aria-busy]");
    const selection = getSelection();
    const selected = selection && !selection.isCollapsed && selection.containsNode(part, true);
    if (fresh && !inUse && !selected && !fresh.isEqualNode(part)) part.replaceWith(fresh);
  }
}

/** @param {HTMLInputElement} toggle */
async function keepFresh(toggle) {
  for (let waited = 1; ; waited += 1) {
    await new Promise((done) => setTimeout(done, 1000));
    const soon = document.querySelector("[data-live=soon]") && waited >= 2;
    const due = soon || waited >= Number(document.body.dataset.refreshSeconds);
    if (due && toggle.checked && !document.hidden && document.querySelector("[data-live]")) {
      waited = 0;
      await refresh().then(
        () => showStale(false),
        () => showStale(true), // The next round tries again.
      );
    }
    if (!toggle.checked && Date.now() - freshAt.getTime() > 60_000) fixTimes();
  }
}

const live = document.getElementById("live");
if (live instanceof HTMLInputElement) {
  live.checked = localStorage.live !== "false";
  live.addEventListener("change", () => (localStorage.live = live.checked));
  document.querySelectorAll(".toast").forEach(showToast);
  keepFresh(live);
}

// A sign-in link has the token after "#", which no server or log gets to see.
const signIn = document.getElementById("sign-in");
const linkedToken = new URLSearchParams(location.hash.slice(1)).get("token");
if (signIn instanceof HTMLFormElement && linkedToken) {
  history.replaceState(null, "", location.pathname + location.search);
  signIn.token.value = linkedToken;
  // Elsewhere a stranger's link could sign someone in under another name unasked.
  if (location.hostname === "127.0.0.1") signIn.submit();
}
