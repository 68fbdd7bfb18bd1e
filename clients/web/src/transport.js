// Carries a session's errands with fetch. It judges no message.
import { BAD_INPUT, OctopirError } from "./errors.js";

/** Terms are short and ready-made, so a server that takes longer counts as dead. */
const TERMS_SECONDS = 10;

/** Once enough servers have answered, the others get as long again, and at least this. */
const GRACE_SECONDS = 10;

/** A server's address, if it is safe to send to. @param {string} given */
function urlOf(given) {
  /** @type {(why: string) => OctopirError} */
  const refusal = (why) => new OctopirError(BAD_INPUT, why);
  const url = URL.canParse(given) ? new URL(given) : null;
  // Messages leave out what may be a password or a token.
  const shown = String(given).replace(/^.*@/s, "").replace(/[?#].*/s, "");
  if (url?.protocol !== "https:" && url?.protocol !== "http:") {
    throw refusal(`${shown}: not a server's URL; write https://HOST:PORT`);
  }
  if (url.username || url.password) {
    throw refusal(`the URL of ${url.host} has a user or a password; use the option tokens`);
  }
  if (/[?#]/.test(url.href)) {
    throw refusal(`${shown}: a server's URL has no '?' or '#'; remove that part`);
  }
  if (url.protocol === "http:" && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw refusal(
      `${given}: plain HTTP is for loopback only, as whoever reads or changes the messages could ` +
        "learn what is asked for; use https://",
    );
  }
  return url;
}

/** fetch hides most causes from a page. @param {unknown} error */
function reasonFor(error) {
  const { name, cause } = /** @type {Error} */ (error);
  if (name === "TimeoutError") return "no answer in time; check the server and the option timeout";
  if (name === "AbortError") return "no answer, long after the other servers'";
  if (cause instanceof Error) return `${cause.message || "no connection"}; check the URL`;
  return (
    "no answer that this page may read; check the URL, that the server runs, and that its " +
    `--allow-origin names ${globalThis.location?.origin}`
  );
}

export class Transport {
  #servers;
  #seconds;

  /**
   * @param {string[]} urls
   * @param {string[]} tokens none, or one for each URL
   * @param {number} seconds for each request
   */
  constructor(urls, tokens, seconds) {
    this.#servers = urls.map(urlOf).map((url, i) => ({
      name: url.href.replace(/\/+$/, ""),
      peer: url.host,
      token: tokens[i],
    }));
    this.#seconds = seconds;
    this.names = this.#servers.map((server) => server.name);
  }

  /**
   * Sends them all at once. When it returns, each connection is the browser's again.
   * @param {import("./library.js").Errand[]} errands
   * @param {number} enough
   */
  async carry(errands, enough) {
    const start = performance.now();
    const patience = new AbortController();
    /** @param {number} milliseconds @param {string} name */
    const stopAfter = (milliseconds, name) =>
      setTimeout(() => patience.abort(new DOMException("", name)), milliseconds);

    const most = errands[0].route.endsWith("/terms") ? TERMS_SECONDS : Infinity;
    const timers = [stopAfter(1000 * Math.min(this.#seconds, most), "TimeoutError")];
    let succeeded = 0;
    const exchanges = await Promise.all(
      errands.map(async (errand) => {
        const exchange = await this.#exchange(errand, patience.signal);
        if (exchange.status === 200 && ++succeeded === enough) {
          const again = Math.max(performance.now() - start, 1000 * GRACE_SECONDS);
          timers.push(stopAfter(again, "AbortError"));
        }
        return exchange;
      }),
    );
    timers.forEach(clearTimeout);
    return exchanges;
  }

  /**
   * @param {import("./library.js").Errand} errand
   * @param {AbortSignal} signal
   * @returns {Promise<import("./index.js").Exchange>}
   */
  async #exchange(errand, signal) {
    const { server, route, body } = errand;
    const { name, peer, token } = this.#servers[server];
    const start = performance.now();
    let [status, received] = [0, 0];
    try {
      const response = await fetch(name + route, {
        method: body ? "POST" : "GET",
        headers: token ? { Authorization: `Bearer ${token}` } : {},
        body,
        signal,
        cache: /^\/v2\/(directory|hint)\//.test(route) ? "default" : "no-store", // named by digest
        credentials: "omit",
        redirect: "manual",
        referrerPolicy: "no-referrer",
      });
      const reader = response.body?.getReader();
      for (let part; (part = (await reader?.read())?.value); ) {
        received += part.length;
        if (!errand.add(part)) await reader?.cancel();
      }
      status = response.type === "opaqueredirect" ? 302 : response.status;
      errand.end(status, response.headers, peer);
    } catch (error) {
      errand.fail(reasonFor(error));
    }
    const milliseconds = performance.now() - start;
    return { server, url: name + route, sent: body, status, received, milliseconds };
  }
}
