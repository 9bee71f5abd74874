// The queue's last part: checks that do not hold, drift, and what could not be checked.
// Rows change where they stand and arrive at the end; those that have cleared go once the queue is left.

import { noteTitle } from "./diff.js";
import { el, fill, noteLink } from "./dom.js";
import { badge, checkEvidence, origin, record, setAge, verdictBadge } from "./evidence.js";
import { holdingStill } from "./steady.js";
import { counted, minute, spoken } from "./wording.js";

const PAGE = 50;
const WORST_FIRST = ["fails", "gone", "changed", "found", "unknown", "fixed"];

const heading = el("h3", {}, "Checks and drift");
const list = el("div.card");
const more = el("button.more", { onclick: showMore });
export const troubles = el("div.troubles", { hidden: "" }, heading, list, more);

// For checks and for drift: the latest entries, and the rows on display by key.
const feeds = { checks: { rows: new Map(), room: PAGE }, drift: { rows: new Map(), room: PAGE } };

// `pending` until both have answered.
export function troubleCounts() {
  const all = Object.values(feeds).flatMap(({ entries = [] }) => entries);
  const count = (...states) => all.filter(({ state }) => states.includes(state)).length;
  return {
    failing: count("fails", "gone", "changed"),
    drift: count("found"),
    unknown: count("unknown"),
    pending: Object.values(feeds).some(({ entries }) => !entries),
  };
}

export function showChecks({ error, doubted, holding }) {
  const entry = (note) => ({
    key: note.path,
    state: note.check.verdict,
    age: note.check.age,
    shows: { ...note, check: { ...note.check, age: null } },
    content: () => [
      el("div.row", {}, noteTitle(note), verdictBadge(note.check)),
      checkEvidence(note.check),
      note.claim && el("q", {}, note.claim),
    ],
  });
  show(feeds.checks, error ? [failure("Checks", error)] : doubted.map(entry), ({ path }) =>
    holding?.includes(path) ? badge("good", "holds again") : badge("plain", "no longer checked"),
  );
}

export function showDrift({ error, items, compared = [] }) {
  const times = new Map();
  const entry = (drift) => {
    // One subject can break several rules.
    const identity = JSON.stringify([drift.kind, drift.domain, drift.subject, drift.domain || drift.path]);
    times.set(identity, (times.get(identity) ?? 0) + 1);
    return {
      key: identity + times.get(identity),
      state: drift.state,
      shows: drift,
      content: () => driftRow(drift),
    };
  };
  show(feeds.drift, error ? [failure("Drift", error)] : items.map(entry), ({ domain, kind }) => {
    if (!compared.includes(domain)) return badge("plain", "no longer compared");
    return badge("good", kind === "stale" ? "readable again" : "fixed");
  });
}

// While the queue is out of sight, or at the person's wish.
export function tidyTroubles() {
  list.replaceChildren();
  for (const part of [troubles, list]) part.removeAttribute("style");
  for (const feed of Object.values(feeds)) {
    feed.rows.clear();
    if (feed.entries) show(feed, feed.entries);
  }
}

function driftRow({ state, kind, domain, subject, detail, evidence, path, since }) {
  const isUnread = state === "unknown" && kind === "stale";
  const mark = {
    found: ["bad", spoken(kind)],
    fixed: ["good", "fixed"],
    unknown: ["unsure", "could not be compared"],
  };
  const sides = Object.entries(evidence ?? {}).filter(([, each]) => each?.constructor === Object);
  const title = el("b", {}, subject);
  return [
    el("div.row", {}, path ? noteLink(path, title) : title, badge(...mark[state])),
    el("p.finding", {}, state === "found" || isUnread ? detail : detail && `When recorded: ${detail}`),
    sides.map(([side, fields]) => record(fields, side)),
    state === "fixed" && el("small", {}, "Its note ends with ", el("code", {}, "state_reconcile --record")),
    origin(
      [domain && !isUnread && `In ${domain}`, since && `recorded ${minute(since)}`]
        .filter(Boolean)
        .join(", "),
      state === "unknown" ? "tried" : "compared",
    ),
  ];
}

function failure(title, { message }) {
  const content = () => [
    el("div.row", {}, el("b", {}, title), badge("unsure", "could not be checked")),
    el("p.finding", {}, message),
  ];
  return { key: "", state: "unknown", shows: { message }, content };
}

// `cleared` gives the badge for a row that is no longer among the entries.
function show(feed, entries, cleared) {
  const rank = ({ state }) => WORST_FIRST.indexOf(state);
  feed.entries = entries.toSorted((one, other) => rank(one) - rank(other));
  holdingStill(troubles, () => {
    const keys = new Set(entries.map(({ key }) => key));
    for (const [key, row] of feed.rows) if (cleared && !keys.has(key)) clear(row, cleared(row.shows));
    let open = [...feed.rows.keys()].filter((key) => keys.has(key)).length;
    for (const entry of feed.entries) {
      if (!feed.rows.has(entry.key) && open++ < feed.room) {
        feed.rows.set(entry.key, { element: list.appendChild(el("div.change.trouble")) });
      }
      if (feed.rows.has(entry.key)) renew(feed.rows.get(entry.key), entry);
    }
    const left = Object.values(feeds).flatMap(({ entries = [], rows }) =>
      entries.filter(({ key }) => !rows.has(key)),
    );
    Object.assign(more, {
      hidden: !left.length,
      textContent: `Show more (${counted(left.length, "other")})`,
    });
    troubles.hidden = !list.childElementCount;
  });
}

function renew(row, { shows, content, age }) {
  const text = JSON.stringify(shows);
  if (row.text !== text) {
    keepHeight(row.element);
    row.element.classList.remove("cleared");
    fill(row.element, content());
    Object.assign(row, { text, shows });
  }
  setAge(row.element, age);
}

function clear(row, mark) {
  const old = row.element.querySelector(".row > .badge");
  if (old.textContent === mark.textContent) return;
  keepHeight(row.element);
  old.replaceWith(mark);
  row.element.classList.add("cleared");
  row.text = null;
}

function keepHeight(element) {
  if (element.childElementCount) element.style.minHeight = `${element.getBoundingClientRect().height}px`;
}

function showMore() {
  for (const feed of Object.values(feeds)) {
    feed.room += PAGE;
    if (feed.entries) show(feed, feed.entries);
  }
}
