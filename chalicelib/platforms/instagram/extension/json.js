// Instagram's JSON has no promised shape, so every value is checked before it is believed.

/** @typedef {Record<string, any>} Json */

/**
 * The documents in a script element or a reply. A streamed reply has one on each line.
 * @param {string} source
 * @returns {unknown[]}
 */
export function parseDocuments(source) {
  try {
    return [JSON.parse(source.replace(/^for ?\(;;\);/, ""))];
  } catch {
    return source.includes("\n") ? source.split("\n").flatMap(parseDocuments) : [];
  }
}

/**
 * Every object that passes the test, outermost first. Nothing inside a match is looked at.
 * Strings are never parsed again, since anyone can write JSON into a caption.
 * @param {unknown} root
 * @param {(object: Json) => boolean} test
 */
export function findObjects(root, test) {
  /** @type {Json[]} */
  const found = [];
  const queue = [root];
  for (const value of queue) {
    if (typeof value !== "object" || value === null) continue;
    if (test(value)) found.push(value);
    else for (const child of Object.values(value)) queue.push(child);
  }
  return found;
}

/**
 * The first value that is an exact count. Rounded text, such as "1.2M", is not.
 * @param {unknown[]} values
 * @returns {number | null}
 */
export function count(...values) {
  const numbers = values.filter((value) => typeof value === "number");
  return numbers.find((number) => Number.isSafeInteger(number) && number >= 0) ?? null;
}

/**
 * Text that Postbox can store, or null. It has no control characters and no half of an emoji.
 * @param {unknown} value
 * @param {number} longest
 */
export function text(value, longest) {
  if (typeof value !== "string") return null;
  const characters = [...value.toWellFormed().replace(/[^\P{Cc}\n\t]/gu, "")];
  return characters.slice(0, longest).join("") || null;
}

/**
 * @param {Json | undefined} account
 * @param {string} handle
 */
export function hasHandle(account, handle) {
  return typeof account?.username === "string" && account.username.toLowerCase() === handle;
}

/**
 * An account's id as the web pages use it.
 * @param {Json | undefined} account
 */
export function accountId(account) {
  const value = account?.pk ?? account?.id;
  const id = typeof value === "string" ? value : String(count(value));
  const belongsToMetasApi = /^17841\d{12}$/.test(id);
  return /^\d{1,20}$/.test(id) && !belongsToMetasApi ? id : null;
}
