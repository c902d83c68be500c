// The page parser, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { judge } from "../../../../chalicelib/platforms/instagram/extension/page.js";

fc.configureGlobal({ seed: 1, numRuns: 300 });

const FLAGS = { is_private: false, is_verified: false };
const flat = (username, followers, changes) => ({
  ...FLAGS,
  username,
  pk: "42",
  follower_count: followers,
  following_count: 5,
  media_count: 0,
  ...changes,
});
const edge = (username, followers, changes) => ({
  ...FLAGS,
  username,
  id: "42",
  edge_followed_by: { count: followers },
  edge_follow: { count: 5 },
  edge_owner_to_timeline_media: { count: 0 },
  ...changes,
});
const post = (code, day, changes) => ({
  code,
  taken_at: 1.7e9 + day * 86_400,
  media_type: 1,
  like_count: 7,
  user: { username: "nasa" },
  ...changes,
});

function verdict(documents, { timeIsUp = true, content, ...changes } = {}) {
  const json = documents.map((each) => (typeof each === "string" ? each : JSON.stringify(each)));
  const page = {
    address: "https://www.instagram.com/nasa/#postbox",
    status: 200,
    throttled: false,
    content: { json, text: "", asksForPassword: false, loaded: true, ...content },
    ...changes,
  };
  return judge(page, "nasa", timeIsUp);
}
const result = (...documents) => verdict(documents).report.result;
const errorCode = (documents, page) => verdict(documents, page).report.error_code;
const shortcodes = (...documents) => result(...documents).posts.map((each) => each.shortcode);

const spelling = fc.constantFrom(flat, edge);
const followers = fc.integer({ min: 1, max: 2e9 });
const stranger = fc
  .tuple(spelling, fc.constantFrom("nasa_", "nasa.jpl", "nas", "viewer"), followers)
  .map(([spell, name, count]) => spell(name, count));
const surroundings = fc.array(fc.oneof(stranger, fc.jsonValue({ maxDepth: 2 })));

test("the job's own figures are found among any others, at any depth", () => {
  const depth = fc.array(fc.constantFrom("data", "user", "0", "viewer"));
  fc.assert(
    fc.property(
      spelling,
      followers,
      surroundings,
      surroundings,
      depth,
      (spell, count, before, after, keys) => {
        const nested = keys.reduce(
          (inner, key) => ({ before, [key]: inner }),
          spell("NASA", count),
        );
        assert.equal(result(before, nested, after).followers_count, count);
      },
    ),
  );
});

test("other accounts' figures never stand in for the job's", () => {
  fc.assert(
    fc.property(surroundings, (related) => {
      assert.equal(errorCode([{ ...FLAGS, username: "nasa", related }]), "parse_error");
    }),
  );
});

test("a count that is rounded, absent or impossible is a parse error", () => {
  for (const spell of [flat, edge]) {
    for (const count of ["1.2M", "1200", 1.5, -1, null, undefined, true, [3], 2 ** 53]) {
      assert.equal(errorCode([spell("nasa", count)]), "parse_error", String(count));
    }
  }
  assert.equal(errorCode([flat("nasa", 9, { media_count: null })]), "parse_error");
  assert.equal(errorCode([flat("nasa", 9, { is_private: undefined })]), "parse_error");
});

test("zero followers are believed only of an account that follows someone", () => {
  assert.equal(result(flat("nasa", 0)).followers_count, 0);
  assert.equal(
    errorCode([flat("nasa", 0, { following_count: 0, media_count: 80 })]),
    "parse_error",
  );
});

test("JSON inside a caption is only text", () => {
  assert.equal(errorCode([{ caption: JSON.stringify(flat("nasa", 5)) }]), "parse_error");
});

test("guarded and streamed replies are read", () => {
  const document = JSON.stringify(flat("nasa", 5));
  assert.equal(result(`for (;;);${document}`).followers_count, 5);
  assert.equal(result(`{"a":1}\r\n${document}\r\n{"cut`).followers_count, 5);
});

test("any value in any field gives a storable result or a parse error", () => {
  const userFields = [
    ...Object.keys({ ...flat(), ...edge() }),
    "full_name",
    "biography",
    "category",
    "external_url",
  ];
  const postFields = [
    ...Object.keys(post("", 0)),
    "caption",
    "owner",
    "pinned_for_users",
    "__typename",
  ];
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("a\0b", "\ud83d", 1e15, { toString: 1 }),
  );
  const changes = (fields) => fc.dictionary(fc.constantFrom(...fields), value, { maxKeys: 3 });
  fc.assert(
    fc.property(changes(userFields), changes(postFields), (inUser, inPost) => {
      const { report } = verdict([flat("nasa", 5, inUser), post("A", 1, inPost)]);
      if (!report.result) return assert.equal(report.error_code, "parse_error");
      assert.ok(Number.isSafeInteger(report.result.followers_count));
      assert.doesNotMatch(JSON.stringify(report), /\\u(0000|d[89a-f])/);
    }),
    { numRuns: 3000 },
  );
});

test("a malformed post never costs the reading or the other posts", () => {
  const broken = [
    post("B", 1, { taken_at: 1e15 }),
    post("C/", 1),
    post("D", 1, { media_type: 99 }),
  ];
  assert.deepEqual(shortcodes(flat("nasa", 5), broken, post("A", 1)), ["A"]);
});

test("the longest result fits the server's 256 KB", () => {
  const long = "🚀\u0001".repeat(5000);
  const posts = Array.from({ length: 60 }, (_, n) => post(`P${n}`, n, { caption: { text: long } }));
  const { report } = verdict([
    flat("nasa", 5, { full_name: long, biography: long, category: long }),
    posts,
  ]);
  assert.equal(report.result.posts[0].shortcode, "P59");
  assert.ok(Buffer.byteLength(JSON.stringify(report)) < 256_000);
});

test("a post must be public and shown to be the account's own", () => {
  const posts = [
    post("ById", 2, { user: { pk: 42 } }),
    post("ByName", 1),
    post("ByName", 1),
    post("OtherId", 1, { user: { pk: 43 } }),
    post("Nobodys", 1, { user: undefined }),
    post("Story", 1, { product_type: "story" }),
    post("Friends", 1, { audience: "besties" }),
  ];
  assert.deepEqual(shortcodes(flat("nasa", 5), posts), ["ById", "ByName"]);
  assert.equal(result(flat("nasa", 5, { is_private: true }), posts).posts, undefined);
});

test("an old pinned post is left out unless the page shows every post", () => {
  const posts = [post("Pinned", 1, { pinned_for_users: [{}] }), post("New", 9)];
  assert.deepEqual(shortcodes(flat("nasa", 5, { media_count: 90 }), posts), ["New"]);
  assert.deepEqual(shortcodes(flat("nasa", 5, { media_count: 2 }), posts), ["New", "Pinned"]);
});

test("the id of Meta's API is never sent as the web pages' id", () => {
  assert.equal(result(flat("nasa", 5, { id: "17841400000000001" })).external_id, "42");
  assert.equal(result(edge("nasa", 5, { id: "17841400000000001" })).external_id, undefined);
});

test("each kind of account gets its type", () => {
  const kinds = [
    {},
    { account_type: 3 },
    { is_professional_account: true },
    { is_business_account: true },
  ];
  const types = kinds.map((kind) => result(flat("nasa", 5, kind)).profile_type);
  assert.deepEqual(types, ["personal", "creator", "creator", "business"]);
});

test("posts are waited for, but the figures do not depend on them", () => {
  const user = flat("nasa", 5, { media_count: 1 });
  assert.equal(verdict([user], { timeIsUp: false }), null);
  assert.equal(verdict([user, post("A", 1)], { timeIsUp: false }).report.result.posts.length, 1);
  assert.deepEqual(result(user).posts, []);
});

test("figures that arrived before a wall are kept, and it still stops", () => {
  const { report, wall } = verdict([flat("nasa", 5, { media_count: 9 })], {
    throttled: true,
    timeIsUp: false,
  });
  assert.deepEqual([report.result.followers_count, wall], [5, "throttled"]);
});

test("a profile is missing only if the page says so and is no login page", () => {
  const text = "Sorry, this page isn’t available.";
  assert.equal(errorCode([], { content: { text } }), "not_found");
  assert.equal(errorCode([], { content: { text: "" } }), "parse_error");
  assert.equal(errorCode([{ username: "nasa" }], { content: { text } }), "parse_error");
  assert.equal(
    verdict([], { status: 404, content: { text, asksForPassword: true } }).wall,
    "login",
  );
});

test("no failure's message holds a phrase that would end its job for good", () => {
  const page = fc.record({
    status: fc.constantFrom(null, 200, 403, 404, 429, 500),
    throttled: fc.boolean(),
    address: fc.constantFrom(
      "",
      "https://www.instagram.com/accounts/login/",
      "https://www.instagram.com/challenge/",
    ),
    content: fc.record({ text: fc.constant("Element not found"), loaded: fc.boolean() }),
  });
  fc.assert(
    fc.property(page, (changes) => {
      assert.doesNotMatch(
        verdict([], changes).report.error_message,
        /not found|http 404|status 404/i,
      );
    }),
  );
});
