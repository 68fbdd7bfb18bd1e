// A worker as calls that return promises, in a browser or under Node.
import { BAD_INPUT, OctopirError, UNAVAILABLE } from "./errors.js";

/** @typedef {import("./worker.js").Outcome} Outcome */

/**
 * @param {(message: {id: number, outcome: Outcome}) => void} receive
 * @param {(reason: string) => void} fail
 * @returns {Promise<{
 *   postMessage(message: unknown): void, terminate(): void, ref?(): void, unref?(): void}>}
 */
async function spawn(receive, fail) {
  if (typeof Worker !== "undefined") {
    const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
    worker.onmessage = (event) => receive(event.data);
    worker.onerror = (event) => fail(event.message ?? "serve all of dist/ from the page's origin");
    return worker;
  }
  const node = await import("node:worker_threads");
  const worker = new node.Worker(new URL("./worker.js", import.meta.url), { execArgv: [] });
  worker.on("message", receive);
  worker.on("error", (error) => fail(error.message));
  return worker;
}

export class Thread {
  /** @type {Map<number, {resolve(outcome: Outcome): void, reject(error: Error): void}>} */
  #waiting = new Map();
  #orders = 0;
  /** Why it takes no more orders. @type {OctopirError | undefined} */
  #ended;
  /** @type {Awaited<ReturnType<typeof spawn>> | undefined} */
  #worker;

  static async start() {
    const thread = new Thread();
    const ready = thread.#expect(0);
    thread.#worker = await spawn(
      ({ id, outcome }) => thread.#settle(id, outcome),
      (reason) => thread.#fail(reason),
    );
    await ready;
    return thread;
  }

  /** @param {import("./worker.js").Order} order */
  ask(order) {
    if (this.#ended) throw this.#ended;
    const id = ++this.#orders;
    this.#worker?.postMessage({ id, order });
    this.#worker?.ref?.();
    return this.#expect(id);
  }

  /** Orders that are under way still finish, so that the servers see lookups like any other. */
  close() {
    this.#ended ??= new OctopirError(BAD_INPUT, "the client is closed; connect again");
    this.#rest();
  }

  /** @param {number} id @returns {Promise<Outcome>} */
  #expect(id) {
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  /** @param {number} id @param {Outcome} outcome */
  #settle(id, outcome) {
    this.#waiting.get(id)?.resolve(outcome);
    this.#waiting.delete(id);
    this.#rest();
  }

  /** @param {string} reason */
  #fail(reason) {
    this.#ended = new OctopirError(UNAVAILABLE, `the worker has failed: ${reason}`);
    for (const { reject } of this.#waiting.values()) reject(this.#ended);
    this.#waiting.clear();
    this.#rest();
  }

  /** An idle worker does not keep Node running. */
  #rest() {
    if (this.#waiting.size > 0) return;
    if (this.#ended) this.#worker?.terminate();
    else this.#worker?.unref?.();
  }
}
