// What a caller gives, as the worker takes it.
import { BAD_INPUT, OctopirError } from "./errors.js";

/** @param {string} why @returns {never} */
export function refuse(why) {
  throw new OctopirError(BAD_INPUT, why);
}

/** @param {unknown} key */
export function keyOf(key) {
  if (key instanceof Uint8Array) return key;
  if (typeof key !== "string") refuse("a key is a string or a Uint8Array; or use getIndex");
  if (/\p{Surrogate}/u.test(key)) refuse("the key has a lone surrogate, which UTF-8 cannot hold");
  return new TextEncoder().encode(key);
}

/** @param {number | bigint} index */
export function indexOf(index) {
  const whole = typeof index === "bigint" || Number.isSafeInteger(index);
  if (whole && index >= 0 && index < 2n ** 64n) return BigInt(index);
  return refuse("an index is a whole number from 0, of at most 64 bits");
}

/** @param {string | readonly string[]} words */
const listOf = (words) => [words].flat().map(String);

/**
 * @param {string | readonly string[]} servers
 * @param {Omit<import("./index.js").Options, "storage" | "onExchange" | "onWarning">} given
 */
export function setupOf(servers, given) {
  const { digest, trust, name, maxBytes, refresh, scheme, settings, tokens, timeout, ...others } =
    given;
  for (const other of Object.keys(others)) refuse(`unknown option '${other}'`);
  const named = { digest, trust, name, refresh, scheme, "max-bytes": maxBytes };
  const options = [...Object.entries(named), ...Object.entries(settings ?? {})]
    .filter(([, value]) => value !== undefined && value !== null)
    .map(([key, value]) => `${key}=${value}`);
  if (options.join().includes("\0")) refuse("an option has a zero byte");

  const setup = { urls: listOf(servers), options, tokens: listOf(tokens ?? []) };
  if (tokens && setup.tokens.length !== setup.urls.length) {
    refuse('give one token for each URL, in order, and "" for none');
  }
  if (/[^!-~]/.test(setup.tokens.join())) refuse("a token is one word of ASCII characters");
  const seconds = timeout ?? 600;
  if (!(seconds > 0 && seconds <= 1e6)) refuse("timeout is seconds, above 0 and up to 1,000,000");
  return { ...setup, timeout: seconds };
}
