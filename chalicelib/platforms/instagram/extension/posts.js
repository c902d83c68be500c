// Finds an account's own public posts in a page's JSON.
import { accountId, count, findObjects, hasHandle, text } from "./json.js";
/** @import { Json } from "./json.js" */

/**
 * @typedef {object} Post
 * @property {string} shortcode
 * @property {string} published_at
 * @property {"image" | "carousel" | "reel"} kind
 * @property {string | null} caption
 * @property {number | null} like_count
 * @property {number | null} comment_count
 * @property {number | null} view_count
 */

// Together these keep a result under the server's 256 KB, even if every caption is all emoji.
const MOST_POSTS = 24;
const LONGEST_CAPTION = 2200;

const LAST_LIKELY_SECOND = Date.UTC(2200, 0) / 1000;

/** @type {Map<unknown, Post["kind"]>} */
const KINDS = new Map(
  /** @type {[unknown, Post["kind"]][]} */ ([
    [1, "image"],
    [2, "reel"],
    [8, "carousel"],
    ["GraphImage", "image"],
    ["GraphVideo", "reel"],
    ["GraphSidecar", "carousel"],
  ]),
);

/** @param {Json} media */
const isMedia = (media) => Boolean(media.code ?? media.shortcode) && secondsOf(media) > 0;

/** @param {Json} media */
const secondsOf = (media) => count(media.taken_at, media.taken_at_timestamp) ?? 0;

/** @param {Json} media */
const isPinned = (media) =>
  Boolean((media.timeline_pinned_user_ids ?? media.pinned_for_users)?.length);

/**
 * Stories and posts for close friends look like posts, but are not public.
 * @param {Json} media
 */
const isPublic = (media) =>
  media.product_type !== "story" && !media.expiring_at && media.audience !== "besties";

/**
 * @param {Json} media
 * @returns {Post | null}
 */
function toPost(media) {
  const shortcode = media.code ?? media.shortcode;
  const kind = KINDS.get(media.media_type ?? media.__typename);
  if (typeof shortcode !== "string" || !/^[\w-]{1,64}$/.test(shortcode)) return null;
  if (!kind || secondsOf(media) > LAST_LIKELY_SECOND) return null;
  // When the owner hides the counts, the page still has numbers in their place.
  const hidden = Boolean(media.like_and_view_counts_disabled);
  const views = count(media.play_count, media.view_count, media.video_view_count);
  return {
    shortcode,
    published_at: new Date(secondsOf(media) * 1000).toISOString(),
    kind,
    caption: text(
      media.caption?.text ?? media.edge_media_to_caption?.edges?.[0]?.node?.text,
      LONGEST_CAPTION,
    ),
    like_count: hidden ? null : count(media.like_count, media.edge_liked_by?.count),
    comment_count: count(media.comment_count, media.edge_media_to_comment?.count),
    view_count: hidden || kind !== "reel" ? null : views,
  };
}

/**
 * The account's newest posts, newest first.
 * @param {unknown[]} documents
 * @param {Json} user
 * @param {number} postCount
 * @returns {Post[]}
 */
export function readPosts(documents, user, postCount) {
  const id = accountId(user);
  const inTimeline = new Set(findObjects(user.edge_owner_to_timeline_media, isMedia));
  const own = findObjects(documents, isMedia).filter((media) => {
    const owner = media.user ?? media.owner;
    if (!owner) return inTimeline.has(media);
    return owner.username
      ? hasHandle(owner, user.username.toLowerCase())
      : id !== null && accountId(owner) === id;
  });

  /** @type {Map<string, { post: Post, pinned: boolean }>} */
  const byShortcode = new Map();
  for (const media of own.filter(isPublic).sort((a, b) => secondsOf(b) - secondsOf(a))) {
    const post = toPost(media);
    if (post && !byShortcode.has(post.shortcode))
      byShortcode.set(post.shortcode, { post, pinned: isPinned(media) });
  }

  const found = [...byShortcode.values()];
  // A pinned post from before all the others is on the page for its fame, and would skew engagement.
  if (found.length < postCount) while (found.at(-1)?.pinned) found.pop();
  return found.slice(0, MOST_POSTS).map(({ post }) => post);
}
