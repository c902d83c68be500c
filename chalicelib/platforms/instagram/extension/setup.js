// The set-up page. It only reads and writes the stored state, which the service worker follows.
import { serverAddress } from "./addresses.js";
import { openedToday } from "./pace.js";
import { call, cleanToken } from "./server.js";
import { load, save } from "./state.js";
import { clockTime, describe } from "./status.js";
/** @import { Entry, State } from "./state.js" */

const LIMITS = /** @type {const} */ (["secondsApart", "perDay", "pageSeconds"]);

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (element(id));
const terms = /** @type {HTMLDialogElement} */ (element("terms"));

/**
 * @param {string} id
 * @param {string} tone
 * @param {string} message
 */
function say(id, tone, message) {
  Object.assign(element(id), { className: `message ${tone}`, textContent: message });
}

/** @param {Entry} entry */
function historyRow({ at, handle, tone, text }) {
  const row = Object.assign(document.createElement("tr"), { className: tone });
  row.insertCell().textContent = handle ? `@${handle}` : "No profile";
  row.insertCell().textContent = text;
  const today = new Date(at).toDateString() === new Date().toDateString();
  row.insertCell().textContent = today ? clockTime(at) : new Date(at).toLocaleDateString();
  return row;
}

async function render() {
  const state = await load();
  const { tone, title, detail } = describe(state, Date.now());
  const today = openedToday(state, Date.now());
  element("status").className = `card ${tone}`;
  element("title").textContent = title;
  element("detail").textContent = detail;
  element("today").textContent = `${today} of ${state.limits.perDay}`;
  Object.assign(element("progress"), { max: state.limits.perDay, value: today });
  element("start").hidden = state.running;
  element("pause").hidden = !state.running;
  element("instagram").hidden = !["login", "challenge"].includes(state.stop?.cause ?? "");
  element("history").replaceChildren(...state.history.map(historyRow));
  element("no-history").hidden = state.history.length > 0;
}

/** @param {State} state */
function isSaved({ connection }) {
  return (
    input("address").value === connection?.address && input("token").value === connection.token
  );
}

/**
 * A person can cut the extension's own waits short, but not one that the server asked for.
 * @param {State} state
 */
const askedWait = ({ wait }) => (wait?.cause === "asked" ? wait : null);

/** Tries what is typed, and saves it only if it works. Returns whether it did. */
async function connect() {
  let connection;
  try {
    connection = {
      address: serverAddress(input("address").value),
      token: cleanToken(input("token").value),
    };
  } catch (error) {
    say("connection-message", "bad", /** @type {Error} */ (error).message);
    return false;
  }
  input("address").value = connection.address;
  input("token").value = connection.token;
  say("connection-message", "", "Trying…");
  const answer = await call(connection, "stats", "stats");
  if (answer.kind !== "ok") {
    say("connection-message", "bad", answer.message);
    return false;
  }
  const state = await load();
  await save({
    connection,
    wait: isSaved(state) ? askedWait(state) : null,
    stop: state.stop?.cause === "token" ? null : state.stop,
  });
  const exposed = /^http:\/\/(?!(127\.0\.0\.1|localhost|\[::1\])([:/]|$))/.test(connection.address);
  const warning = exposed ? " This address is not https, so the token travels unencrypted." : "";
  const waiting = answer.body.stats?.instagram?.queued ?? 0;
  say(
    "connection-message",
    exposed ? "warn" : "good",
    `Connected and saved. Profiles waiting: ${waiting}.${warning}`,
  );
  return true;
}

async function start() {
  // A saved connection is not tried first, so that Start works while the server is down.
  if (!isSaved(await load()) && !(await connect())) return;
  const state = await load();
  if (!state.termsAccepted) return terms.showModal();
  await save({ running: true, stop: null, wait: askedWait(state) });
}

/**
 * @param {string} id
 * @param {() => unknown} action
 */
function onSubmit(id, action) {
  element(id).addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
}

const stored = await load();
input("address").value = stored.connection?.address ?? "";
input("token").value = stored.connection?.token ?? "";
for (const name of LIMITS) input(name).valueAsNumber = stored.limits[name];

element("start").addEventListener("click", start);
element("pause").addEventListener("click", () => save({ running: false }));
element("decline").addEventListener("click", () => terms.close());
onSubmit("connection", connect);
onSubmit("consent", async () => {
  terms.close();
  await save({ termsAccepted: true });
  await start();
});
onSubmit("limits", async () => {
  const { limits } = await load();
  for (const name of LIMITS) limits[name] = input(name).valueAsNumber;
  await save({ limits });
  say("limits-message", "good", "Saved.");
});
element("limits").addEventListener("input", () => say("limits-message", "", ""));

chrome.storage.local.onChanged.addListener(render);
await render();
document.body.hidden = false;
