// Opens a profile in a background tab and watches that tab until its page can be judged.
import { INSTAGRAM, profileAddress } from "./addresses.js";
import { failure, judge } from "./page.js";
/** @import { Page, Verdict } from "./page.js" */

const LOOK_EVERY_MS = 500;
const LONGEST_LOOK_MS = 3000;

/**
 * @param {number} milliseconds
 * @returns {Promise<undefined>}
 */
const sleep = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

/** @param {number} tabId */
const getTab = (tabId) => chrome.tabs.get(tabId).catch(() => null);

/**
 * Chrome copies this function into the page, so it can use nothing else in this file.
 * @param {string} handle
 * @returns {Page["content"]}
 */
function collect(handle) {
  const scripts = document.querySelectorAll('script[type="application/json"]');
  /** @type {string[]} */
  const fetched = Reflect.get(window, "postboxReplies") ?? [];
  const texts = [...[...scripts].map((script) => script.textContent), ...fetched];
  // The rest is about the viewer and other accounts, and never leaves the page.
  const wanted = [`"${handle}"`, '_required"', '"require_login"'];
  return {
    json: texts.filter((text) => wanted.some((word) => text.toLowerCase().includes(word))),
    text: document.body?.innerText.slice(0, 2000) ?? "",
    asksForPassword: document.querySelector("input[type=password]") !== null,
    loaded: document.readyState === "complete",
  };
}

/**
 * Null while the tab shows an error page or another site, or while its page hangs.
 * @param {number} tabId
 * @param {string} handle
 */
async function look(tabId, handle) {
  const looking = chrome.scripting
    .executeScript({
      target: { tabId },
      world: "MAIN",
      injectImmediately: true,
      func: collect,
      args: [handle],
    })
    .catch(() => undefined);
  const frames = await Promise.race([looking, sleep(LONGEST_LOOK_MS)]);
  return frames?.[0]?.result ?? null;
}

/**
 * @param {string} handle
 * @param {number} seconds How long the page may take.
 * @returns {Promise<Verdict>}
 */
export async function visit(handle, seconds) {
  // The tab starts empty, so that the listener is in place before the first request.
  const created = await chrome.tabs.create({ url: "about:blank", active: false });
  const tabId = /** @type {number} */ (created.id);
  await chrome.storage.session.set({ tabId });

  /** @type {Page} */
  const page = { address: "", status: null, throttled: false, content: null };
  // A 429 without a body shows Chrome's error page, in which no script can learn the status.
  /** @param {chrome.webRequest.OnHeadersReceivedDetails} reply */
  const noteStatus = ({ type, statusCode }) => {
    if (type === "main_frame") page.status = statusCode;
    if (statusCode === 429) page.throttled = true;
    return undefined;
  };
  chrome.webRequest.onHeadersReceived.addListener(noteStatus, { tabId, urls: [`${INSTAGRAM}/*`] });

  try {
    const deadline = Date.now() + seconds * 1000;
    // Chromium can crash a tab that is sent on before its empty page has loaded.
    while ((await getTab(tabId))?.status === "loading" && Date.now() < deadline) await sleep(50);
    const url = `${profileAddress(handle)}#postbox`;
    // If this fails the tab is gone, which the loop reports.
    await chrome.tabs.update(tabId, { url, muted: true }).catch(() => {});
    for (;;) {
      await sleep(LOOK_EVERY_MS);
      const timeIsUp = Date.now() >= deadline;
      page.content = (await look(tabId, handle)) ?? page.content;
      const tab = await getTab(tabId);
      page.address = tab?.url ?? page.address;
      const verdict = judge(page, handle, timeIsUp);
      if (verdict) return verdict;
      if (!tab) return failure("tab_closed", "The tab was closed before the profile was read.");
    }
  } finally {
    chrome.webRequest.onHeadersReceived.removeListener(noteStatus);
  }
}

/** Closes the tab of the last visit, unless its person has brought it to the front. */
export async function closeTab() {
  // Session storage ends with the browser, as tab ids do, so this id is never someone else's tab.
  const { tabId } = await chrome.storage.session.get("tabId");
  if (typeof tabId !== "number") return;
  const tab = await getTab(tabId);
  if (tab && !tab.active) await chrome.tabs.remove(tabId).catch(() => {});
  await chrome.storage.session.remove("tabId");
}

/** Chrome can run with no window, and then no tab can be opened. */
export async function hasWindow() {
  return (await chrome.windows.getAll({ windowTypes: ["normal"] })).length > 0;
}
