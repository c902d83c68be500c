// The service worker: it wakes the work, and shows on the toolbar how the work stands.
import { load } from "./state.js";
import { step } from "./work.js";

const ALARM = "work";
const REVIVE_MINUTES = 0.5;

async function work() {
  // While there is work the alarm repeats, which revives a worker that was ended in mid-step.
  await chrome.alarms.create(ALARM, { periodInMinutes: REVIVE_MINUTES });
  let next = await step();
  while (next !== null && next <= Date.now()) next = await step();
  if (next === null) await chrome.alarms.clear(ALARM);
  else await chrome.alarms.create(ALARM, { when: next, periodInMinutes: REVIVE_MINUTES });
}

function wake() {
  // The lock makes wake-ups take turns. One that finds nothing due ends at once.
  navigator.locks.request("work", work);
  showBadge();
}

async function showBadge() {
  const { running, stop } = await load();
  await chrome.action.setBadgeText({ text: stop ? "!" : running ? "on" : "" });
  await chrome.action.setBadgeBackgroundColor({ color: stop ? "#b9232f" : "#0b7048" });
  await chrome.action.setTitle({
    title: stop ? `Postbox has stopped. ${stop.message}` : "Postbox",
  });
}

chrome.alarms.onAlarm.addListener(wake);
chrome.runtime.onStartup.addListener(wake);
chrome.runtime.onInstalled.addListener(async () => {
  wake();
  if (!(await load()).connection) await chrome.runtime.openOptionsPage();
});
chrome.action.onClicked.addListener(() => chrome.runtime.openOptionsPage());
chrome.storage.local.onChanged.addListener((changes) => {
  if (changes.running || changes.connection || changes.limits || changes.stop) wake();
  // The badge is out of sight unless the extension is pinned, so a stop also opens the page.
  if (changes.stop?.newValue) chrome.runtime.openOptionsPage();
});
// Chrome sends no event when a disabled extension is switched on again.
wake();
