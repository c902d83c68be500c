// Decides what a profile's page amounts to: a result, a named failure, or a reason to stop.
//
// Postbox ends a job for good when a message contains "not found", "http 404" or "status 404".
// So the messages are fixed, and never quote the page.
import { profileAddress } from "./addresses.js";
import { findObjects, hasHandle, parseDocuments } from "./json.js";
import { readProfile } from "./profile.js";
/** @import { Report, Wall } from "./state.js" */

/**
 * @typedef {object} Page
 * @property {string} address Where the tab is now.
 * @property {number | null} status The HTTP status of the page itself.
 * @property {boolean} throttled Whether any of its requests got a 429.
 * @property {{ json: string[], text: string, asksForPassword: boolean, loaded: boolean } | null} content
 *
 * @typedef {{ report: Report, wall?: Wall }} Verdict
 */

/** @type {Record<Wall, string>} */
export const WALLS = {
  login: "Instagram asked this browser to log in.",
  challenge: "Instagram asked this browser's account to pass a security check.",
  throttled: "Instagram said that this browser makes too many requests.",
};

// A page loads 12 posts at first, of which 3 may be old and pinned.
const ENOUGH_POSTS = 9;
const CHALLENGE_PATH = /^\/(challenge|checkpoint|auth_platform|consent|accounts\/suspended)(\/|$)/;
const SAYS_MISSING = /^\s*(Sorry, this page|Profile) isn['’]t available\.?\s*$/m;

/**
 * @param {string} code
 * @param {string} message
 * @returns {Verdict}
 */
export function failure(code, message) {
  return { report: { error_code: code, error_message: message } };
}

/**
 * @param {Page} page
 * @param {string} handle
 * @param {any[]} documents
 * @returns {Wall | undefined}
 */
function findWall({ address, throttled }, handle, documents) {
  const redirected = URL.canParse(address) && !address.startsWith(profileAddress(handle));
  const path = redirected ? new URL(address).pathname : "";
  const messages = documents.map((document) => document?.message);
  if (throttled || messages.includes("feedback_required")) return "throttled";
  if (CHALLENGE_PATH.test(path)) return "challenge";
  if (messages.includes("checkpoint_required") || messages.includes("challenge_required"))
    return "challenge";
  if (path.startsWith("/accounts/login") || messages.includes("login_required")) return "login";
  return documents.some((document) => document?.require_login === true) ? "login" : undefined;
}

/**
 * `rate_limited` is the one code after which Postbox plans the work again and never blames the
 * profile. Any other code would use up one of the job's attempts.
 * @param {Wall} wall
 * @returns {Verdict}
 */
function stoppedBy(wall) {
  return { ...failure("rate_limited", WALLS[wall]), wall };
}

/**
 * Null means that the page needs more time.
 * @param {Page} page
 * @param {string} handle
 * @param {boolean} timeIsUp
 * @returns {Verdict | null}
 */
export function judge(page, handle, timeIsUp) {
  const { status, content } = page;
  const documents = content?.json.flatMap(parseDocuments) ?? [];
  const wall = findWall(page, handle, documents);

  const result = readProfile(documents, handle);
  if (result) {
    const hasPosts =
      !result.posts || result.posts.length >= Math.min(result.post_count ?? 0, ENOUGH_POSTS);
    return hasPosts || wall || timeIsUp ? { report: { result }, wall } : null;
  }
  if (wall) return stoppedBy(wall);
  if (status !== null && status >= 500)
    return failure("scrape_error", `Instagram had an error (${status}).`);
  if (!timeIsUp && status !== 404) return null;

  if (content?.asksForPassword) return stoppedBy("login");
  // A biography can say anything, so the words count only where the account itself is absent.
  const mentioned = findObjects(documents, (object) => hasHandle(object, handle)).length > 0;
  if (status === 404 || (!mentioned && SAYS_MISSING.test(content?.text ?? ""))) {
    return failure("not_found", "Instagram says that this profile does not exist.");
  }
  if (!content?.loaded) return failure("timeout", "The page did not finish loading.");
  return failure("parse_error", "The page shows no exact counts for this profile.");
}
