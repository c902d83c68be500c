// The addresses that the extension will talk to: its Postbox, and Instagram profiles.

export const INSTAGRAM = "https://www.instagram.com";

const PROFILE = /^https?:\/\/(?:www\.)?instagram\.com\/(?!\.+(?:\/|$))([a-z0-9._]{1,30})\/?$/;
const INSTAGRAMS_OWN_PAGES = new Set(
  "p reel reels tv share explore s stories _u accounts direct about legal developer challenge".split(
    " ",
  ),
);

/**
 * The handle in a profile's address, or null for any other address.
 * @param {unknown} address
 */
export function handleOf(address) {
  const handle = typeof address === "string" && PROFILE.exec(address.toLowerCase())?.[1];
  return handle && !INSTAGRAMS_OWN_PAGES.has(handle) ? handle : null;
}

/** @param {string} handle */
export function profileAddress(handle) {
  return `${INSTAGRAM}/${handle}/`;
}

/**
 * The server's address with its path prefix, from whatever address of Postbox was pasted.
 * @param {string} pasted
 */
export function serverAddress(pasted) {
  const text = pasted.replace(/\s/g, "");
  const scheme = /^(localhost|[\d.]+|\[.*\])([:/]|$)/i.test(text) ? "http" : "https";
  const whole = /^[a-z-]+:\/\//i.test(text) ? text : `${scheme}://${text}`;
  const url = URL.canParse(whole) ? new URL(whole) : null;
  if (!url || !["http:", "https:"].includes(url.protocol) || url.username || url.password) {
    throw new Error("Enter the address of your Postbox, such as http://127.0.0.1:8000.");
  }
  const prefix = url.pathname.replace(/\/(admin|api\/collector)(\/.*)?$/, "").replace(/\/+$/, "");
  return url.origin + prefix;
}
