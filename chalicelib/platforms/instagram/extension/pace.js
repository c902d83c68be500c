// How often Instagram and the server may be asked.
/** @import { State, Wait } from "./state.js" */

const FIRST_WAIT_SECONDS = 5;
const LONGEST_WAIT_SECONDS = { idle: 120, down: 60 };

/** @param {number} time */
const dayOf = (time) => new Date(time).toDateString();

/**
 * @param {Pick<State, "opened">} state
 * @param {number} now
 */
export function openedToday({ opened }, now) {
  return opened.day === dayOf(now) ? opened.count : 0;
}

/**
 * @param {Pick<State, "opened">} state
 * @param {number} now
 * @returns {State["opened"]}
 */
export function countOpening(state, now) {
  return { day: dayOf(now), count: openedToday(state, now) + 1, lastAt: now };
}

/**
 * The earliest time at which another profile may be opened.
 * @param {Pick<State, "opened" | "limits">} state
 * @param {number} now
 */
export function nextOpening(state, now) {
  const paced = state.opened.lastAt + state.limits.secondsApart * 1000;
  if (openedToday(state, now) < state.limits.perDay) return paced;
  const midnight = new Date(now).setHours(24, 0, 0, 0);
  return Math.max(paced, midnight);
}

/**
 * A wait that doubles for as long as its cause stays the same.
 * @param {Wait | null} previous
 * @param {"idle" | "down"} cause
 * @param {string} message
 * @param {number} now
 * @returns {Wait}
 */
export function backOff(previous, cause, message, now) {
  const round = previous?.cause === cause ? previous.round + 1 : 0;
  const seconds = Math.min(FIRST_WAIT_SECONDS * 2 ** round, LONGEST_WAIT_SECONDS[cause]);
  return { cause, message, round, until: now + seconds * 1000 };
}
