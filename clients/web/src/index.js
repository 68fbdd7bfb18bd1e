// Private lookups: fetch records from octopir servers that never learn which.
import { OctopirError } from "./errors.js";
import { Thread } from "./thread.js";
import { indexOf, keyOf, refuse, setupOf } from "./values.js";

export { BAD_INPUT, BAD_REPLY, OctopirError, UNAVAILABLE } from "./errors.js";

/**
 * @typedef {object} Options Most are flags of `octopir get`.
 * @property {string} [digest] Refuses any other database.
 * @property {string} [trust] The signer's public key, as PEM text.
 * @property {string} [name] The name that it must have signed.
 * @property {number | string} [maxBytes] How much every lookup fetches of a split record.
 * @property {number} [refresh] Whole seconds after which it looks for a newer version.
 * @property {string} [scheme] Refuses any other scheme.
 * @property {Record<string, string | number | boolean>} [settings] As with `--set`.
 * @property {string | readonly string[]} [tokens] One for each URL; "" for none.
 * @property {number} [timeout] Seconds for each request.
 * @property {Store | null} [storage] Where `trust` remembers versions: by default, localStorage.
 * @property {(exchange: Exchange) => void} [onExchange] Told of each request, after its lookup.
 * @property {(warning: string) => void} [onWarning] By default, console.warn.
 */

/** @typedef {{getItem(key: string): string | null, setItem(key: string, v: string): void}} Store */

/**
 * @typedef {object} Info What the servers offer.
 * @property {string} scheme
 * @property {string} assumption Completes "The key is hidden as long as ...".
 * @property {string} digest
 * @property {number} version 0 unless the database is paged.
 * @property {number} records
 * @property {string[]} columns Their names, if it was packed from a table that had them.
 */

/**
 * @typedef {object} Exchange One request and its response.
 * @property {number} server
 * @property {string} url
 * @property {Uint8Array | null} sent The query. Those of all servers together name the record.
 * @property {number} status HTTP's, or 0 if no whole response came.
 * @property {number} received Bytes of the response's body.
 * @property {number} milliseconds
 */

/** @param {import("./worker.js").Outcome} outcome @param {Options} options */
function findingsIn({ exchanges, warnings, failure, found }, options) {
  for (const exchange of exchanges) options.onExchange?.(exchange);
  for (const warning of warnings) (options.onWarning ?? console.warn)(warning);
  if (failure) throw new OctopirError(failure.status, failure.message);
  return /** @type {NonNullable<typeof found>} */ (found);
}

/** Looks records up, and computes in a worker of its own. Lookups may overlap. */
export class Client {
  #thread;
  #options;
  /** The entry of the storage. */
  #entry;
  /** @type {Info | undefined} */
  #info;

  /**
   * Fetches the servers' terms, and whatever else a client downloads once.
   * @param {string | readonly string[]} urls One for each server.
   * @param {Options} [options]
   */
  static async connect(urls, { storage, onExchange, onWarning, ...options } = {}) {
    const setup = setupOf(urls, options);
    const store = !options.trust || storage === null ? null : (storage ?? globalThis.localStorage);
    const entry = `octopir ${setup.urls.join(" ")}`;
    const thread = await Thread.start();
    const client = new Client(thread, { storage: store, onExchange, onWarning }, entry);
    try {
      await client.#ask({ setup });
    } catch (error) {
      client.close();
      throw error;
    }
    return client;
  }

  /** @private @param {Thread} thread @param {Options} options @param {string} entry */
  constructor(thread, options, entry) {
    this.#thread = thread;
    this.#options = options;
    this.#entry = entry;
  }

  /** Of the database that answered last. */
  get info() {
    return /** @type {Info} */ (this.#info);
  }

  /**
   * The record with this key or file name, or null if there is none.
   * @param {string | Uint8Array} key
   * @returns {Promise<Uint8Array | null>}
   */
  async get(key) {
    return (await this.#ask({ targets: [keyOf(key)] })).records[0];
  }

  /**
   * The record with this number, from 0.
   * @param {number | bigint} index
   * @returns {Promise<Uint8Array | null>}
   */
  async getIndex(index) {
    return (await this.#ask({ targets: [indexOf(index)] })).records[0];
  }

  /**
   * The records of keys or indices, in order. They travel together, as a padded batch.
   * @param {Iterable<string | Uint8Array | number | bigint>} keys
   * @returns {Promise<(Uint8Array | null)[]>}
   */
  async getMany(keys) {
    if (typeof keys === "string" || keys instanceof Uint8Array) {
      refuse("getMany takes a list of keys; for one key, use get");
    }
    const targets = [...keys].map((key) =>
      typeof key === "number" || typeof key === "bigint" ? indexOf(key) : keyOf(key),
    );
    return (await this.#ask({ targets })).records;
  }

  /**
   * The key's rows by column name, from a paged table with a header.
   * @param {string | Uint8Array} key
   * @returns {Promise<Record<string, string>[] | null>}
   */
  async getRows(key) {
    const { records, rows } = await this.#ask({ targets: [keyOf(key)], rows: true });
    return records[0] && rows;
  }

  /** Ends the worker, once the lookups that are under way have finished. */
  close() {
    this.#thread.close();
  }

  /** @param {import("./worker.js").Order} order */
  async #ask(order) {
    // Another client, or another tab, may have seen a newer version meanwhile.
    const stored = atob(this.#options.storage?.getItem(this.#entry) ?? "");
    const memory = Uint8Array.from(stored, (c) => c.charCodeAt(0));
    const outcome = await this.#thread.ask({ ...order, memory });
    if (outcome.memory?.length) {
      this.#options.storage?.setItem(this.#entry, btoa(String.fromCharCode(...outcome.memory)));
    }
    const found = findingsIn(outcome, this.#options);
    this.#info = found.info;
    return found;
  }
}

/**
 * As `octopir decode`: the records, from the secret of `octopir query` and the servers' replies.
 * @param {Uint8Array} secret
 * @param {Uint8Array[]} replies
 * @returns {Promise<(Uint8Array | null)[]>}
 */
export async function decode(secret, replies) {
  const thread = await Thread.start();
  try {
    return findingsIn(await thread.ask({ files: { secret, replies } }), {}).records;
  } finally {
    thread.close();
  }
}
