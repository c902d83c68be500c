// Chrome ends the service worker at any time, so all that must last is in chrome.storage.
// One save is atomic. Values that must change together are saved together.

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {string | null} handle Null if the job's address is not an Instagram profile.
 * @property {number} expiresAt
 * @property {boolean} opened Whether its page has been opened before.
 *
 * @typedef {{ error_code: string, error_message: string }} Failure
 * @typedef {{ result: import("./profile.js").Result } | Failure} Report The body to send.
 * @typedef {"login" | "challenge" | "throttled"} Wall
 * @typedef {{ cause: Wall | "token", message: string }} Stop
 * @typedef {{ at: number, handle: string | null, tone: string, text: string }} Entry
 *
 * @typedef {object} Wait A time in which the server is left alone.
 * @property {"idle" | "down" | "asked"} cause
 * @property {string} message
 * @property {number} until
 * @property {number} round How often in a row it has had this cause.
 *
 * @typedef {object} State
 * @property {import("./server.js").Connection | null} connection
 * @property {{ secondsApart: number, perDay: number, pageSeconds: number }} limits
 * @property {boolean} termsAccepted
 * @property {boolean} running
 * @property {Stop | null} stop Why it stopped by itself.
 * @property {Wait | null} wait
 * @property {Job | null} job
 * @property {Report | null} report The job's outcome, until the server has answered it.
 * @property {{ jobId: string, report: Report } | null} late A result that outlived its lease.
 * @property {{ day: string, count: number, lastAt: number }} opened
 * @property {Entry[]} history The newest first.
 */

/** @type {State} */
const DEFAULTS = {
  connection: null,
  limits: { secondsApart: 60, perDay: 500, pageSeconds: 30 },
  termsAccepted: false,
  running: false,
  stop: null,
  wait: null,
  job: null,
  report: null,
  late: null,
  opened: { day: "", count: 0, lastAt: 0 },
  history: [],
};

/** @returns {Promise<State>} */
export async function load() {
  return { ...DEFAULTS, ...(await chrome.storage.local.get(null)) };
}

/** @param {Partial<State>} changes */
export function save(changes) {
  return chrome.storage.local.set(changes);
}
