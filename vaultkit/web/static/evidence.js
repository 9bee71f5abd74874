// What a check or a reconciler found: the verdict, the evidence, its source and its age.

import { el } from "./dom.js";
import { minute, spoken } from "./wording.js";

const MOST_FIELDS = 12;
const LONGEST_VALUE = 120;
const VERDICTS = {
  holds: ["good", "check holds"],
  fails: ["bad", "check fails"],
  changed: ["bad", "code changed"],
  gone: ["bad", "code gone"],
  unknown: ["unsure", "could not be checked"],
};

export const badge = (tone, text) => el(`span.badge.${tone}`, {}, text);

export function verdictBadge({ verdict, of_code: ofCode }) {
  return verdict === "holds" && ofCode ? badge("good", "code as it was") : badge(...VERDICTS[verdict]);
}

export function checkEvidence({ verdict, reason, source, evidence, of_code: ofCode, updated_at: written }) {
  const from = [source && `From ${source}`, written && `written ${minute(written)}`].filter(Boolean);
  return [
    el("p.finding", {}, verdict === "holds" && !ofCode ? `It holds ${reason}.` : reason),
    // The reason names the first files, and what became of each.
    (ofCode && evidence.length <= 3 ? [] : evidence).map((fields) => record(fields)),
    origin(from.join(", "), verdict === "unknown" ? "tried" : "read"),
  ];
}

export function record(fields, label) {
  const shown = (value) => {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
  };
  const pairs = Object.entries(fields);
  return el(
    "div.record",
    {},
    label && el("b", {}, spoken(label)),
    pairs.slice(0, MOST_FIELDS).map(([key, value]) => el("span", {}, el("i", {}, `${key} `), shown(value))),
    pairs.length > MOST_FIELDS && el("i", {}, `and ${pairs.length - MOST_FIELDS} more fields`),
  );
}

export function origin(from, verb) {
  return el("small.origin", {}, from && `${from} · `, `${verb} `, el("time", {}, "just now"));
}

// `age` is in seconds. The label goes on counting, so that an answer that is not renewed grows old.
export function setAge(element, age) {
  const label = element.querySelector(".origin time");
  if (!label) return;
  label.dateTime = new Date(Date.now() - (age ?? 0) * 1000).toISOString();
  showAge(label);
}

export function showAges() {
  document.querySelectorAll(".origin time[datetime]").forEach(showAge);
}

function showAge(label) {
  const age = (Date.now() - Date.parse(label.dateTime)) / 1000;
  const units = { days: 86400, h: 3600, min: 60, s: 1 };
  const [unit, length] = Object.entries(units).find(([, length]) => age >= 2 * length) ?? [];
  const text = age < 5 ? "just now" : `${Math.floor(age / length)} ${unit} ago`;
  if (label.textContent !== text) label.textContent = text;
}
