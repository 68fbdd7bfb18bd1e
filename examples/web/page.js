import { BAD_INPUT, BAD_REPLY, Client, OctopirError } from "../../clients/web/dist/index.js";

/** @typedef {import("../../clients/web/dist/index.js").Exchange} Exchange */

/** @type {(id: string) => HTMLInputElement} */
const $ = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/**
 * Strings become text, whatever they hold.
 * @param {string} tag @param {string} className @param {(string | Node)[]} content
 */
function element(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

/** @param {Uint8Array} bytes */
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(" ");

/** @param {number} bytes */
const size = (bytes) => (bytes < 1024 ? `${bytes} B` : `${(bytes / 1024).toFixed(1)} KiB`);

/** @type {(list: Exchange[], bytes: (exchange: Exchange) => number) => string} */
const total = (list, bytes) => size(list.reduce((sum, exchange) => sum + bytes(exchange), 0));

/** Of a MAC address, the first three bytes name the vendor. @param {string} text */
const keyIn = (text) =>
  /^[\da-f]{2}([:-][\da-f]{2}){5}$/i.test(text) ? text.replace(/[:-]/g, "").slice(0, 6) : text;

/** What the client has told of since the button was pressed. */
const heard = { exchanges: /** @type {Exchange[]} */ ([]), warnings: /** @type {string[]} */ ([]) };

/** Clients stay, whatever becomes of a lookup. @type {Map<string, Client>} */
const clients = new Map();

/** @param {string[]} urls */
async function clientOf(urls) {
  const client =
    clients.get(urls.join(" ")) ??
    (await Client.connect(urls, {
      onExchange: (exchange) => heard.exchanges.push(exchange),
      onWarning: (warning) => heard.warnings.push(warning),
    }));
  clients.set(urls.join(" "), client);
  return client;
}

/** @param {string} verdict @param {string} detail @param {Node[]} record */
function say(verdict, detail = "", record = [], failed = false) {
  $("verdict").textContent = verdict;
  $("verdict").classList.toggle("failed", failed);
  $("detail").textContent = [detail, ...heard.warnings].join(" ").trim();
  $("record").replaceChildren(...record);
}

/** @param {Record<string, string>} row */
const rowCard = (row) =>
  element(
    "dl",
    "card",
    ...Object.entries(row).flatMap(([name, value]) => [
      element("dt", "", name),
      element("dd", "", value),
    ]),
  );

/** @param {Uint8Array} record */
function recordCard(record) {
  try {
    return element("pre", "card", new TextDecoder("utf-8", { fatal: true }).decode(record));
  } catch {
    const start = hex(record.subarray(0, 256));
    return element("pre", "card", `${size(record.length)} that are not text, from: ${start}`);
  }
}

/** @param {Client} client @param {string} key */
async function cardsOf(client, key) {
  if (client.info.columns.length > 0) return (await client.getRows(key))?.map(rowCard);
  const record = await client.get(key);
  return record ? [recordCard(record)] : undefined;
}

/** @param {Exchange} query */
function queryCard({ url, sent }) {
  const bytes = sent ?? new Uint8Array();
  const sample = bytes.subarray(-56, -32); // the scheme's own bytes end before a seal of 32
  return element(
    "div",
    "card",
    element("p", "", `${new URL(url).host}: your IP address, and ${size(bytes.length)} like`),
    element("pre", "quiet", `… ${hex(sample)} …`),
  );
}

/** @param {Client} client @param {number} milliseconds */
function showTraffic({ info }, milliseconds) {
  const queries = heard.exchanges.filter((exchange) => exchange.sent);
  const downloads = heard.exchanges.filter((exchange) => !exchange.sent);
  $("time").textContent = `${milliseconds.toFixed(0)} ms`;
  $("sent").textContent = total(queries, (query) => query.sent?.length ?? 0);
  $("received").textContent = total(queries, (query) => query.received);
  $("setup").textContent = downloads.length
    ? `Before that, ${total(downloads, (one) => one.received)} that every visitor downloads once.`
    : "";
  $("seen").replaceChildren(...queries.map(queryCard));
  $("privacy").textContent =
    `With ${info.scheme}, the key is hidden among ${info.records.toLocaleString("en")} records ` +
    `as long as ${info.assumption}.`;
  $("traffic").hidden = queries.length === 0;
}

/** @param {unknown} error */
function verdictOn(error) {
  const status = error instanceof OctopirError ? error.status : undefined;
  if (status === BAD_REPLY) return "Refused: the answer is forged or damaged";
  if (status === BAD_INPUT) return "This lookup cannot be made";
  return "The lookup did not get through";
}

async function lookUp() {
  Object.assign(heard, { exchanges: [], warnings: [] });
  $("traffic").hidden = true;
  say("Asking…");
  const key = keyIn($("key").value.trim());
  const urls = ($("pair").checked ? ["first", "second"] : ["one"]).map((id) => $(id).value);
  try {
    const client = await clientOf(urls);
    const start = performance.now();
    const cards = await cardsOf(client, key).finally(() =>
      showTraffic(client, performance.now() - start),
    );
    if (cards) say(`The record of ${key}`, "", cards);
    else say(`${key} is not in the database`, "The servers do not know that, either.");
  } catch (error) {
    say(verdictOn(error), error instanceof Error ? error.message : String(error), [], true);
  }
}

function showUrls() {
  $("single-urls").disabled = $("pair").checked;
  $("pair-urls").disabled = !$("pair").checked;
}

const given = new URLSearchParams(location.search);
for (const id of ["one", "first", "second"]) $(id).value = given.get(id) ?? "";
if (given.has("first") && !given.has("one")) $("pair").checked = true;
showUrls();
$("form").addEventListener("change", showUrls);
$("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if ($("form").getAttribute("aria-busy") === "true") return;
  $("form").setAttribute("aria-busy", "true");
  await lookUp();
  $("form").setAttribute("aria-busy", "false");
});
