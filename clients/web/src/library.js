// The C library, in WebAssembly, with JavaScript's values on this side of it.
import { NOT_FOUND, OctopirError, UNAVAILABLE } from "./errors.js";
import load from "./octopir.js";

const wasm = await load();

/** Stands for an argument that the function writes to. */
const OUT = Symbol("output");

/**
 * Bytes and strings are copied in, with a zero after them. A list becomes an array of words, which
 * ends with NULL.
 * @typedef {number | string | Uint8Array | null} Word
 * @typedef {Word | Word[] | bigint | typeof OUT} Argument
 */

/** Warnings that nobody has collected yet. @type {string[]} */
const warnings = [];

/**
 * Calls octopir_NAME, and throws if it fails.
 * @param {string} name
 * @param {Argument[]} values
 * @returns {number[]} the outputs, or nothing for OCTOPIR_NOT_FOUND
 */
function call(name, ...values) {
  /** @type {[start: number, size: number][]} */
  const blocks = [];
  /** @type {(value: Word | Word[] | typeof OUT) => number} */
  const pass = (value) => {
    if (value === null || typeof value === "number") return value ?? 0;
    if (value === OUT) return pass([]);
    if (typeof value === "string") return pass(new TextEncoder().encode(value));
    if (Array.isArray(value)) {
      return pass(new Uint8Array(Uint32Array.from([...value.map(pass), 0]).buffer));
    }
    const start = wasm._malloc(value.length + 1);
    if (!start) throw new OctopirError(UNAVAILABLE, "out of memory");
    blocks.push([start, value.length]);
    wasm.HEAPU8.set(value, start);
    wasm.HEAPU8[start + value.length] = 0;
    return start;
  };
  try {
    const passed = values.map((value) => (typeof value === "bigint" ? value : pass(value)));
    const status = wasm[`_octopir_${name}`](...passed);
    warnings.push(...textAt(wasm._octopir_warnings()).split("\n").filter(Boolean));
    if (status === NOT_FOUND) return [];
    if (status) throw new OctopirError(status, textAt(wasm._octopir_error()));
    return passed.filter((_, i) => values[i] === OUT).map((at) => wasm.HEAPU32[Number(at) / 4]);
  } finally {
    for (const [start, size] of blocks) {
      wasm.HEAPU8.fill(0, start, start + size);
      wasm._free(start);
    }
  }
}

/** @type {(start: number) => string} */
const textAt = (start) => wasm.UTF8ToString(start);

/** @type {(start: number, size: number) => Uint8Array<ArrayBuffer>} */
const bytesAt = (start, size) => wasm.HEAPU8.slice(start, start + size);

export const takeWarnings = () => warnings.splice(0);

/** What is wanted, and afterwards what was found. */
export class Lookup {
  handle = call("lookup_new", OUT)[0];

  /** @param {Uint8Array | bigint} target */
  add(target) {
    if (typeof target === "bigint") call("lookup_add_index", this.handle, target);
    else call("lookup_add_key", this.handle, target, target.length);
  }

  /**
   * @param {Uint8Array} secret
   * @param {Uint8Array[]} replies
   */
  decode(secret, replies) {
    const sizes = replies.map((reply) => reply.length);
    call("lookup_decode", this.handle, secret, secret.length, replies, sizes, replies.length);
  }

  records() {
    const [length] = call("lookup_targets", this.handle, OUT);
    return Array.from({ length }, (_, target) => {
      const [start, size] = call("lookup_record", this.handle, target, OUT, OUT);
      return start === undefined ? null : bytesAt(start, size);
    });
  }

  /** Those of the first target. */
  rows() {
    const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
    const rows = [];
    for (;;) {
      const fields = [];
      for (;;) {
        const place = [0, rows.length, fields.length];
        const [name, start, size] = call("lookup_field", this.handle, ...place, OUT, OUT, OUT);
        if (name === undefined) break;
        fields.push([textAt(name), decoder.decode(bytesAt(start, size))]);
      }
      if (fields.length === 0) return rows;
      rows.push(Object.fromEntries(fields));
    }
  }

  columns() {
    const names = [];
    for (let name; ([name] = call("lookup_column", this.handle, names.length, OUT)).length; ) {
      names.push(textAt(name));
    }
    return names;
  }

  /** @param {string} name */
  fact(name) {
    return textAt(call("lookup_fact", this.handle, name, OUT)[0]);
  }

  free() {
    wasm._octopir_lookup_free(this.handle);
  }
}

/** One request of a step, and the way back for its response. */
export class Errand {
  /** The lookup's handle, and the request's number. */
  #place;

  /** @param {number[]} place */
  constructor(...place) {
    const [server, route, start, size] = call("request", ...place, OUT, OUT, OUT, OUT);
    this.#place = place;
    this.server = server;
    this.route = textAt(route);
    this.body = size > 0 ? bytesAt(start, size) : null;
  }

  /** @param {Uint8Array} bytes @returns whether more may follow */
  add(bytes) {
    try {
      call("response_add", ...this.#place, bytes, bytes.length);
      return true;
    } catch (error) {
      if (error instanceof OctopirError) return false; // the next step reports it
      throw error;
    }
  }

  /** @param {number} status @param {Headers} headers @param {string} peer */
  end(status, headers, peer) {
    const [type, instance] = [headers.get("Content-Type"), headers.get("Octopir-Instance")];
    call("response_end", ...this.#place, status, type, instance, peer);
  }

  /** @param {string} reason */
  fail(reason) {
    call("response_fail", ...this.#place, reason);
  }
}

/** It lasts as long as the worker. */
export class Session {
  #handle;

  /** @param {string[]} names @param {string[]} options */
  constructor(names, options) {
    [this.#handle] = call("session_open", names, options, OUT);
  }

  /** @param {Lookup} lookup */
  step({ handle }) {
    const [length, enough] = call("session_step", this.#handle, handle, OUT, OUT);
    return { errands: Array.from({ length }, (_, i) => new Errand(handle, i)), enough };
  }

  /** @param {Uint8Array} memory */
  recall(memory) {
    call("session_recall", this.#handle, memory, memory.length);
  }

  memory() {
    const [start, size] = call("session_memory", this.#handle, OUT, OUT);
    const memory = bytesAt(start, size);
    wasm._free(start);
    return memory;
  }
}
