// A job's life here: lease it, read its page, hand in the report. Each step starts from the stored
// state and ends by storing its outcome, so the work can be cut off anywhere and taken up again.
import { handleOf } from "./addresses.js";
import { backOff, countOpening, nextOpening } from "./pace.js";
import { failure, WALLS } from "./page.js";
import { call } from "./server.js";
import { load, save } from "./state.js";
import { closeTab, hasWindow, visit } from "./tab.js";
/** @import { Answer, Connection } from "./server.js" */
/** @import { Entry, Job, Report, State } from "./state.js" */

const HISTORY_LENGTH = 20;
const LATE_RESULT_MS = 3_600_000; // Postbox dates a reading by its arrival, so it must be fresh.
const NO_WINDOW_MS = 30_000;

/**
 * Does the next thing that is due.
 * @returns {Promise<number | null>} When to go on, or null if only a person can make it go on.
 */
export async function step() {
  await closeTab();
  const state = await load();
  const { connection, job, report, wait } = state;
  const now = Date.now();
  const active = state.running && state.termsAccepted;
  // A finished report is handed in even after Pause or a wall.
  if (!connection || state.stop?.cause === "token" || !(active || report)) return null;
  if (wait && wait.until > now) return wait.until;

  if (job && report) await handIn(state, connection, job, report);
  else if (nextOpening(state, now) > now) return nextOpening(state, now);
  else if (!(await hasWindow())) return now + NO_WINDOW_MS;
  else if (job) await read(state, job);
  else await lease(state, connection);
  return now;
}

/**
 * @param {State} state
 * @param {Connection} connection
 */
async function lease(state, connection) {
  const answer = await call(connection, "lease", "job", { source: "instagram" });
  if (answer.kind !== "ok") return holdBack(state, answer);
  const leased = answer.body.job;
  if (!leased)
    return save({ wait: backOff(state.wait, "idle", "No profile is waiting.", Date.now()) });

  const job = {
    id: String(leased.id),
    handle: handleOf(leased.payload?.input_url),
    expiresAt: Date.parse(leased.lease_expires_at),
    opened: false,
  };
  const { late, opened } = state;
  const alreadyRead = late?.jobId === job.id && Date.now() - opened.lastAt < LATE_RESULT_MS;
  await save({ job, report: alreadyRead ? late.report : null, late: null, wait: null });
}

/**
 * @param {State} state
 * @param {Job} job
 */
async function read(state, job) {
  if (job.handle === null) {
    return save(
      failure(
        "invalid_url",
        "The job's address is not an Instagram profile, so it was not opened.",
      ),
    );
  }
  // Postbox has given this job out again. A first try goes ahead, since the two clocks may differ.
  if (job.opened && Date.now() > job.expiresAt) return save({ job: null });

  // The opening is counted first, so that no crash can make the extension exceed its limits.
  await save({ job: { ...job, opened: true }, opened: countOpening(state, Date.now()) });
  const { report, wall } = await visit(job.handle, state.limits.pageSeconds);
  await save(
    wall ? { report, running: false, stop: { cause: wall, message: WALLS[wall] } } : { report },
  );
}

/**
 * @param {State} state
 * @param {Connection} connection
 * @param {Job} job
 * @param {Report} report
 */
async function handIn(state, connection, job, report) {
  const isResult = "result" in report;
  const answer = await call(
    connection,
    `${encodeURIComponent(job.id)}/${isResult ? "complete" : "fail"}`,
    "job",
    report,
  );
  if (answer.kind !== "ok" && answer.kind !== "refused") return holdBack(state, answer);

  /** @type {(outcome: Pick<Entry, "tone" | "text">, late?: State["late"]) => Promise<void>} */
  const finish = (outcome, late = null) => {
    const history = [{ at: Date.now(), handle: job.handle, ...outcome }, ...state.history];
    return save({
      job: null,
      report: null,
      wait: null,
      late,
      history: history.slice(0, HISTORY_LENGTH),
    });
  };
  if (!isResult) return finish({ tone: "bad", text: report.error_message });
  if (answer.kind === "ok" || answer.code === "already_completed") {
    return finish({
      tone: "good",
      text: `${report.result.followers_count.toLocaleString("en")} followers`,
    });
  }
  if (["lease_expired", "not_lease_holder", "job_not_found"].includes(answer.code)) {
    // An expired job keeps its place in line, so the next lease often brings the same one.
    return finish(
      { tone: "warn", text: `Not stored. ${answer.message}` },
      { jobId: job.id, report },
    );
  }
  // The lease still stands, and failing the job frees it for another collector.
  await save(failure("invalid_result", `Postbox refused the result (${answer.code}).`));
}

/**
 * @param {State} state
 * @param {Exclude<Answer, { kind: "ok" }>} answer
 */
async function holdBack(state, answer) {
  const { message } = answer;
  const now = Date.now();
  if (answer.kind === "token") return save({ running: false, stop: { cause: "token", message } });
  if (answer.kind !== "asked") return save({ wait: backOff(state.wait, "down", message, now) });
  await save({ wait: { cause: "asked", message, round: 0, until: now + answer.seconds * 1000 } });
}
