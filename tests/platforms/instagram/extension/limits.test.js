// Where the extension may go, and how often.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import {
  handleOf,
  serverAddress,
} from "../../../../chalicelib/platforms/instagram/extension/addresses.js";
import {
  backOff,
  countOpening,
  nextOpening,
} from "../../../../chalicelib/platforms/instagram/extension/pace.js";

fc.configureGlobal({ seed: 1 });

test("only a profile's own address gives a handle", () => {
  assert.equal(handleOf("https://www.instagram.com/NASA.jpl_/"), "nasa.jpl_");
  assert.equal(handleOf("https://instagram.com/nasa"), "nasa");
  const paths = [
    "",
    "..",
    "../",
    "accounts/",
    "accounts/logout/",
    "p/abc/",
    "direct",
    "nasa/?next=x",
    "a%2fb",
    "x".repeat(31),
  ];
  const hosts = ["www.instagram.com.invalid", "www.instagram.com@site.invalid", "notinstagram.com"];
  const others = [
    ...paths.map((path) => `https://www.instagram.com/${path}`),
    ...hosts.map((host) => `https://${host}/nasa/`),
    "javascript:void 0",
    undefined,
  ];
  assert.deepEqual(others.filter(handleOf), []);
});

test("any pasted address of a Postbox gives its base", () => {
  const base = fc.constantFrom(
    "http://127.0.0.1:8000",
    "https://admin.invalid",
    "https://a.invalid/admin-tools/v1",
  );
  const end = fc.constantFrom(
    "",
    "/",
    "//",
    "/admin",
    "/admin/",
    "/admin/api-management?a=b#c",
    "/api/collector/jobs",
  );
  const space = fc.constantFrom("", " ", "\u00a0", "\n");
  fc.assert(
    fc.property(base, end, space, (expected, ending, around) => {
      assert.equal(serverAddress(around + expected + ending + around), expected);
    }),
  );
});

test("an address without a scheme gets https, unless it names a machine by number or localhost", () => {
  assert.equal(serverAddress("localhost:8000"), "http://localhost:8000");
  assert.equal(serverAddress("127.0.0.1:8000/admin"), "http://127.0.0.1:8000");
  assert.equal(serverAddress("postbox.invalid"), "https://postbox.invalid");
  for (const text of ["", "ftp://a.invalid", "https://name:secret@a.invalid", "http://"]) {
    assert.throws(() => serverAddress(text), /Enter the address/);
  }
});

test("however eagerly it is asked, the pace and the daily cap hold", () => {
  const limits = fc.record({
    secondsApart: fc.integer({ min: 10, max: 3600 }),
    perDay: fc.integer({ min: 1, max: 9 }),
  });
  const pauses = fc.array(fc.oneof(fc.constant(0), fc.nat(40_000_000)), { minLength: 30 });
  fc.assert(
    fc.property(limits, pauses, (chosen, waits) => {
      const state = { limits: chosen, opened: { day: "", count: 0, lastAt: 0 } };
      const days = [];
      let now = Date.UTC(2026, 2, 27);
      for (const wait of waits) {
        now = Math.max(now + wait, nextOpening(state, now + wait));
        assert.ok(now - state.opened.lastAt >= chosen.secondsApart * 1000);
        state.opened = countOpening(state, now);
        days.push(new Date(now).toDateString());
        assert.ok(days.filter((day) => day === days.at(-1)).length <= chosen.perDay);
      }
    }),
  );
});

test("with no job it asks less and less often", () => {
  let wait = null;
  const seconds = Array.from(
    { length: 7 },
    () => (wait = backOff(wait, "idle", "", 0)).until / 1000,
  );
  assert.deepEqual(seconds, [5, 10, 20, 40, 80, 120, 120]);
  assert.equal(backOff(wait, "down", "", 0).until, 5000);
});
