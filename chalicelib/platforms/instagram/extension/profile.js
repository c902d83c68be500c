// Builds a job's result from a page's JSON. Only the fields named here ever leave the browser.
import { profileAddress } from "./addresses.js";
import { accountId, count, findObjects, hasHandle, text } from "./json.js";
import { readPosts } from "./posts.js";
/** @import { Json } from "./json.js" */

/**
 * @typedef {object} Result
 * @property {string} handle
 * @property {string} canonical_url
 * @property {string} [external_id]
 * @property {string} title
 * @property {number} followers_count
 * @property {number | null} following_count
 * @property {number | null} post_count
 * @property {boolean} is_private
 * @property {boolean} is_verified
 * @property {"creator" | "business" | "private" | "personal"} profile_type
 * @property {string | null} thumbnail_url
 * @property {Record<"biography" | "category" | "website", string | null>} profile_data
 * @property {import("./posts.js").Post[]} [posts]
 */

const BUSINESS_ACCOUNT = 2;
const CREATOR_ACCOUNT = 3;

/** @param {Json} user */
function countsOf(user) {
  return {
    followers_count: count(user.follower_count, user.edge_followed_by?.count),
    following_count: count(user.following_count, user.edge_follow?.count),
    post_count: count(user.media_count, user.edge_owner_to_timeline_media?.count),
  };
}

/** @param {Json} user */
function isWhole(user) {
  const { followers_count, following_count, post_count } = countsOf(user);
  if (typeof user.is_private !== "boolean" || typeof user.is_verified !== "boolean") return false;
  // An age-gated profile shows zeros, and nothing tells it from an account that knows nobody.
  if (followers_count === null || (followers_count === 0 && !following_count)) return false;
  return user.is_private || (following_count !== null && post_count !== null);
}

/**
 * @param {Json} user
 * @returns {Result["profile_type"]}
 */
function profileType(user) {
  if (user.is_private) return "private";
  if (user.account_type === CREATOR_ACCOUNT) return "creator";
  if (user.account_type === BUSINESS_ACCOUNT || user.is_business || user.is_business_account)
    return "business";
  return user.is_professional_account ? "creator" : "personal";
}

/** @param {unknown} value */
function webAddress(value) {
  return typeof value === "string" && /^https?:\/\/[!-~]{1,2000}$/.test(value) ? value : null;
}

/**
 * Null unless the documents hold exact counts for this very handle.
 * @param {unknown[]} documents
 * @param {string} handle
 * @returns {Result | null}
 */
export function readProfile(documents, handle) {
  const [user] = findObjects(documents, (object) => hasHandle(object, handle) && isWhole(object));
  if (!user) return null;
  const counts = countsOf(user);
  return {
    handle,
    canonical_url: profileAddress(handle),
    external_id: accountId(user) ?? undefined,
    title: text(user.full_name, 1000) ?? "",
    ...counts,
    followers_count: /** @type {number} */ (counts.followers_count),
    is_private: user.is_private,
    is_verified: user.is_verified,
    profile_type: profileType(user),
    thumbnail_url: webAddress(user.profile_pic_url_hd) ?? webAddress(user.profile_pic_url),
    profile_data: {
      biography: text(user.biography, 1000),
      category: text(user.category ?? user.category_name, 200),
      website: webAddress(user.external_url),
    },
    // The viewer may follow a private account and see its posts. They are not Postbox's to see.
    posts: user.is_private ? undefined : readPosts(documents, user, counts.post_count ?? 0),
  };
}
