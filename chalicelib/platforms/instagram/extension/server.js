// Calls to Postbox's collector API.

const TIMEOUT_MS = 25_000; // Chrome ends a service worker whose request takes 30 seconds.
const DEFAULT_RETRY_SECONDS = 60;
const LONGEST_RETRY_SECONDS = 86_400;

/**
 * @typedef {{ address: string, token: string }} Connection
 *
 * @typedef {{ kind: "ok", body: any }
 *   | { kind: "refused", code: string, message: string }
 *   | { kind: "token", message: string }
 *   | { kind: "asked", message: string, seconds: number }
 *   | { kind: "down", message: string }} Answer
 * `refused` is about this one request, `asked` is a request to wait, and `down` is any reply that
 * is not Postbox's own.
 */

/**
 * @param {Connection} connection
 * @param {string} path Below /api/collector/jobs/.
 * @param {"job" | "stats"} expected The member that a good reply has.
 * @param {object} [body]
 * @returns {Promise<Answer>}
 */
export async function call({ address, token }, path, expected, body) {
  let reply;
  try {
    reply = await fetch(`${address}/api/collector/jobs/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
      credentials: "omit",
      redirect: "error",
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch {
    return { kind: "down", message: `No Postbox answers at ${address}.` };
  }
  const { status } = reply;
  const json = await reply.json().catch(() => null);
  if (reply.ok && json?.[expected] !== undefined) return { kind: "ok", body: json };

  const message = String(json?.message ?? `The server answered ${status}.`);
  if (status === 429 || status === 503) {
    const asked = Number(reply.headers.get("Retry-After"));
    const seconds = asked > 0 ? Math.min(asked, LONGEST_RETRY_SECONDS) : DEFAULT_RETRY_SECONDS;
    return { kind: "asked", message, seconds };
  }
  const code = json?.code;
  if (status === 401 || (status === 403 && code)) {
    return { kind: "token", message: `Postbox refuses the token: ${message}` };
  }
  if (code === "job_not_found" || (code && [400, 409, 413, 422].includes(status))) {
    return { kind: "refused", code, message };
  }
  return {
    kind: "down",
    message: `${address} answered ${status}, and not as Postbox's API would.`,
  };
}

/**
 * A token without the spaces and the "Bearer" that may have been copied with it.
 * @param {string} pasted
 */
export function cleanToken(pasted) {
  const token = pasted.trim().replace(/^Bearer\s+/i, "");
  if (!/^[!-~]+$/.test(token)) {
    throw new Error("Enter a collector token, such as 1000001|Xk3…, with nothing around it.");
  }
  return token;
}
