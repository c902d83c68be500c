// Keeps a copy of the replies that the page fetches by itself, for tab.js to collect.
// It runs inside the page, and only at addresses that end in #postbox: the extension's own tab.
(() => {
  /** @type {string[]} */
  const replies = [];
  Object.assign(window, { postboxReplies: replies });

  /** @param {string} address */
  const isInstagram = (address) => /^https:\/\/(www|i)\.instagram\.com\//.test(address);

  const pageFetch = window.fetch;
  window.fetch = async (...request) => {
    const reply = await pageFetch(...request);
    if (isInstagram(reply.url)) {
      const copy = reply.clone().text();
      copy.then((text) => replies.push(text)).catch(() => {}); // The page may abort a request.
    }
    return reply;
  };

  const pageSend = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (body) {
    this.addEventListener("load", () => {
      if (!isInstagram(this.responseURL)) return;
      if (this.responseType === "json") replies.push(JSON.stringify(this.response));
      else if (typeof this.response === "string") replies.push(this.response);
    });
    pageSend.call(this, body);
  };
})();
