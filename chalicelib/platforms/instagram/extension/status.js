// Puts the stored state into words for the set-up page.
import { nextOpening, openedToday } from "./pace.js";
/** @import { State, Stop } from "./state.js" */

/** @type {Record<Stop["cause"], string>} */
const ADVICE = {
  login: "Open Instagram and log in yourself, then press Start.",
  challenge: "Open Instagram and see what it asks. If you go on afterwards, choose a slower pace.",
  throttled: "Leave it for some hours, and choose a slower pace before you press Start.",
  token: "Make a new collector token in Postbox, enter it below and press Start.",
};

/** @param {number} time */
export const clockTime = (time) => new Date(time).toLocaleTimeString();

/**
 * @param {State} state
 * @param {number} now
 * @returns {{ tone: string, title: string, detail: string }}
 */
export function describe(state, now) {
  const { stop, wait, job, report } = state;
  const unsent = report ? " One report is kept until Postbox can take it." : "";
  if (stop)
    return {
      tone: "bad",
      title: "Stopped",
      detail: `${stop.message} ${ADVICE[stop.cause]}${unsent}`,
    };
  if (!state.connection) {
    return {
      tone: "",
      title: "Not set up yet",
      detail: "Enter your Postbox's address and a token, then press Start.",
    };
  }
  if (!state.running)
    return {
      tone: "",
      title: "Paused",
      detail: `No profile is opened until you press Start.${unsent}`,
    };

  if (wait) {
    const detail = `${wait.message} Asking again at ${clockTime(wait.until)}.${unsent}`;
    if (wait.cause === "idle") return { tone: "good", title: "Waiting for work", detail };
    return {
      tone: "warn",
      title: wait.cause === "down" ? "Cannot reach Postbox" : "Postbox asked to wait",
      detail,
    };
  }
  if (job?.opened) return { tone: "good", title: "Running", detail: `Reading @${job.handle}.` };
  if (openedToday(state, now) >= state.limits.perDay) {
    return {
      tone: "good",
      title: "Done for today",
      detail: "The daily limit is reached. It goes on after midnight.",
    };
  }
  const next = nextOpening(state, now);
  const detail =
    next > now ? `The next profile is due at ${clockTime(next)}.` : "Asking Postbox for a profile.";
  return { tone: "good", title: "Running", detail };
}
