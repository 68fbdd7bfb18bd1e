// The worker of one client. It answers each order of thread.js with one message.
import { OctopirError, UNAVAILABLE } from "./errors.js";
import { Lookup, Session, takeWarnings } from "./library.js";
import { Transport } from "./transport.js";

/**
 * @typedef {object} Order
 * @property {Setup} [setup] of the first order
 * @property {Uint8Array} [memory] as it is stored now
 * @property {(Uint8Array | bigint)[]} [targets]
 * @property {boolean} [rows] whether the first target's rows are wanted
 * @property {{secret: Uint8Array, replies: Uint8Array[]}} [files] to decode, in place of targets
 *
 * @typedef {object} Setup
 * @property {string[]} urls
 * @property {string[]} options as the C library takes them
 * @property {string[]} tokens
 * @property {number} timeout
 *
 * @typedef {object} Outcome
 * @property {import("./index.js").Exchange[]} exchanges
 * @property {string[]} warnings
 * @property {Uint8Array} [memory]
 * @property {{status: number, message: string}} [failure]
 * @property {ReturnType<typeof findingsOf>} [found] unless it failed
 */

/** @type {{session: Session, transport: Transport} | undefined} */
let servers;

/** @param {Setup} setup */
function open({ urls, options, tokens, timeout }) {
  const transport = new Transport(urls, tokens, timeout);
  return { session: new Session(transport.names, options), transport };
}

/** @param {Lookup} lookup @param {Order} order */
function findingsOf(lookup, order) {
  /** @type {import("./index.js").Info} */
  const info = {
    scheme: lookup.fact("scheme"),
    assumption: lookup.fact("assumption"),
    digest: lookup.fact("digest"),
    version: Number(lookup.fact("version")),
    records: Number(lookup.fact("records")),
    columns: lookup.columns(),
  };
  return { info, records: lookup.records(), rows: order.rows ? lookup.rows() : [] };
}

/** @param {Order} order */
async function carryOut(order) {
  /** @type {Outcome} */
  const outcome = { exchanges: [], warnings: [] };
  let lookup;
  let recalled = false; // a memory that could not be read is not overwritten
  try {
    lookup = new Lookup();
    if (order.setup) servers = open(order.setup);
    if (order.memory) servers?.session.recall(order.memory);
    recalled = true;
    if (order.files) lookup.decode(order.files.secret, order.files.replies);
    for (const target of order.targets ?? []) lookup.add(target);
    while (servers) {
      const { errands, enough } = servers.session.step(lookup);
      outcome.warnings.push(...takeWarnings());
      if (errands.length === 0) break;
      outcome.exchanges.push(...(await servers.transport.carry(errands, enough)));
    }
    outcome.found = findingsOf(lookup, order);
  } catch (error) {
    const known = error instanceof OctopirError;
    outcome.failure = known
      ? { status: error.status, message: error.message }
      : { status: UNAVAILABLE, message: String(error) };
  }
  lookup?.free();
  outcome.warnings.push(...takeWarnings());
  if (recalled) outcome.memory = servers?.session.memory();
  return outcome;
}

/** @param {{id: number, order: Order}} message */
const answer = async ({ id, order }) => port.postMessage({ id, outcome: await carryOut(order) });

const node = "importScripts" in globalThis ? null : await import("node:worker_threads");
/** @type {{postMessage(message: unknown): void}} */
const port = node?.parentPort ?? globalThis;
if (node) node.parentPort.on("message", answer);
else globalThis.onmessage = (event) => answer(event.data);
port.postMessage({ id: 0 }); // a browser drops what comes before there is a listener
