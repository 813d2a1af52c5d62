// The live journal. An entry opens with the rules behind it and their evidence.

import { get } from "./api.js";
import { badge, button, facts, fill, fillOnChange, html, showDetails } from "./dom.js";

/**
 * @typedef {object} Entry
 * @property {number} seq
 * @property {string} type
 * @property {string} time
 * @property {string} [virtual_time]
 * @property {string} [cloud]
 * @property {string} [tenant]
 * @property {string} [operation]
 * @property {string} [resource]
 * @property {string} [method]
 * @property {string} [host]
 * @property {string} [path]
 * @property {number} [status]
 * @property {boolean} [routine]
 * @property {boolean} [dropped]
 * @property {string} [kind]
 * @property {string} [target]
 * @property {string} [outcome]
 * @property {string} [rule]
 * @property {string} [code]
 * @property {string} [message]
 * @property {{rule: string, message: string}[]} [warnings]
 * @property {string} [fault]
 * @property {unknown} [body]
 * @property {unknown} [reply]
 */
/** @typedef {{id: string, kind: string, condition: string, wording?: string, evidence: {kind: string, source: string}}} Rule */

const MOST_ENTRIES = 200;

/** @type {Record<string, Record<string, string>>} */
const VIEWS = { all: {}, writes: { write: "true" }, problems: { problem: "true" } };
let view = "all";

/**
 * Evidence is prose with URLs and `owner/repo#N` in it. Only those become links.
 * @type {(source: string) => HTMLElement}
 */
function linked(source) {
  const pieces = source.split(/(https:\/\/[^\s,;)]*[^\s,;).]|[\w.-]+\/[\w.-]+#\d+)/).map((piece, index) => {
    if (index % 2 === 0) return piece;
    const href = piece.startsWith("https://") ? piece : `https://github.com/${piece.replace("#", "/issues/")}`;
    return html("a", { href, target: "_blank", rel: "noreferrer" }, piece);
  });
  return html("span", {}, ...pieces);
}

/** @type {(id: string, message: string | undefined, tone: string) => Promise<HTMLElement>} */
async function verdict(id, message, tone) {
  /** @type {Rule} */
  const rule = await get(`rules/${encodeURIComponent(id)}`);

  return html(
    "section",
    { class: `verdict ${tone}` },
    html("div", { class: "row" }, html("code", {}, id), badge(rule.kind, tone)),
    html("p", {}, message),
    facts({
      When: rule.condition,
      Evidence: html("span", {}, badge(rule.evidence.kind), " ", linked(rule.evidence.source)),
      Wording: rule.wording === "cloud" ? "the cloud's own" : "drypool's",
      "Switch off": rule.kind !== "structural" && html("code", {}, `--allow ${id}`),
    }),
  );
}

/** @type {(entry: Entry) => string} */
const action = (entry) => entry.operation ?? entry.kind ?? `${entry.method ?? "CONNECT"} ${entry.host}${entry.path ?? ""}`;

/** @type {(title: string, value: unknown) => HTMLElement[]} */
const quoted = (title, value) =>
  value === undefined ? [] : [html("h3", {}, title), html("pre", {}, JSON.stringify(value, null, 2))];

/** @type {(entry: Entry) => Promise<void>} */
async function showEntry(entry) {
  const verdicts = await Promise.all([
    entry.rule && verdict(entry.rule, entry.message, "bad"),
    ...(entry.warnings ?? []).map((warning) => verdict(warning.rule, warning.message, "warn")),
  ]);

  showDetails(
    action(entry),
    ...verdicts,
    facts({
      Request: entry.method && html("code", {}, `${entry.method} ${entry.host}${entry.path}`),
      Target: entry.target,
      Outcome: [outcome(entry), entry.code].filter(Boolean).join(" "),
      Message: !entry.rule && entry.message,
      "Injected fault": entry.fault,
      Tenant: entry.tenant,
      "Virtual time": entry.virtual_time,
    }),
    ...quoted("Request body", entry.body),
    ...quoted("Answer", entry.reply),
  );
}

/** @type {(entry: Entry) => string} */
const outcome = (entry) => (entry.dropped ? "dropped" : (entry.outcome ?? String(entry.status)));

/** @type {(entry: Entry) => string} */
function toneOf(entry) {
  if ((entry.routine && !entry.fault) || entry.outcome === "canceled") return "";
  if (entry.dropped || entry.outcome === "failed" || (entry.status ?? 0) >= 400) return "bad";
  return entry.warnings || entry.fault ? "warn" : "good";
}

/** @type {(entry: Entry) => HTMLElement} */
function row(entry) {
  const tone = toneOf(entry);
  const cause = entry.rule ?? entry.warnings?.[0]?.rule ?? (entry.fault && `injected: ${entry.fault}`);

  return html(
    "li",
    {},
    button(
      () => showEntry(entry),
      { class: tone },
      html("time", { class: "quiet" }, entry.time.slice(11, 19)),
      html("span", { class: "quiet" }, entry.cloud),
      html("span", { class: "what" }, action(entry), " ", html("span", { class: "quiet" }, entry.resource ?? entry.target?.split("/").pop())),
      badge(outcome(entry)),
      tone && cause && html("code", { class: "rule" }, cause),
    ),
  );
}

/** @type {(name: string) => Promise<number>} */
function choose(name) {
  view = name;
  return refreshJournal();
}

/** Returns the number of the newest entry, which tells whether anything has happened. */
export async function refreshJournal() {
  /** @type {{entries: Entry[], last_seq: number, dropped: boolean}} */
  const { entries, last_seq, dropped } = await get("journal", { ...VIEWS[view], limit: String(MOST_ENTRIES) });

  fillOnChange("journal-views", view, () =>
    Object.keys(VIEWS).map((name) => button(() => choose(name), { "aria-pressed": name === view }, name)),
  );
  fill("journal-note", dropped && "older entries were dropped");
  fillOnChange("journal", entries.map((entry) => entry.time + entry.seq), () =>
    entries.length > 0 ? entries.reverse().map(row) : [html("li", { class: "empty" }, "Nothing yet.")],
  );
  return last_seq;
}
