// A note in both times: when it and the rest of its line are true, and when it was written.

import { el, noteLink } from "./dom.js";
import { state, trueMoment, update } from "./state.js";
import { day, minute, seconds } from "./wording.js";

const DAY = 86_400;

export function validityChart(line, path, versions) {
  const written = versions.map(({ recorded_at: time }) => seconds(time));
  const moments = [
    ...line.flatMap(({ spans }) => spans.flat()).filter((time) => time !== null),
    ...written,
    trueMoment(),
  ];
  const [first, last] = [Math.min(...moments), Math.max(...moments)];
  // Room on both sides, where a span with no start or no end fades out.
  const margin = Math.max((last - first) * 0.14, DAY);
  const percent = (time) => (100 * (time - first + margin)) / (last - first + 2 * margin);
  const bar = ([start, end]) => {
    const [left, right] = [start === null ? 0 : percent(start), end === null ? 100 : percent(end)];
    const open = `${start === null ? ".no-start" : ""}${end === null ? ".no-end" : ""}`;
    return el(`i.span${open}`, { style: { left: `${left}%`, width: `${right - left}%` } });
  };
  const mark = (kind, time, title) => el(`i.${kind}`, { title, style: { left: `${percent(time)}%` } });
  const row = (fact) =>
    el(
      fact.path === path ? "div.fact.own" : "div.fact",
      {},
      el(
        "div.row",
        {},
        fact.path === path ? el("b", {}, fact.name) : noteLink(fact.path, fact.name),
        el("small", {}, wording(fact.spans)),
      ),
      el(
        "div.track",
        { "aria-hidden": true },
        fact.spans.map(bar),
        fact.path === path && written.map((time) => mark("version", time, `Written ${minute(time)}`)),
        mark("cursor", trueMoment(), `True at ${minute(trueMoment())}`),
      ),
    );
  return line.map(row);
}

export function travelTo({ commit, recorded_at: time, actor, subject }) {
  update({ when: { commit, time: seconds(time), actor, subject } });
}

// A commit in a list. Its date sets "known at".
export function eventRow(event, title) {
  const { commit, recorded_at: time, actor, role, why, undone } = event;
  return el(
    `li.${role}`,
    { "aria-current": state.when?.commit === commit },
    el("div", {}, title, undone && el("span.badge", {}, "undone")),
    why && el("q", {}, why),
    el(
      "small",
      {},
      el(
        "button.link",
        { onclick: () => travelTo(event), "data-key": commit, title: "See the vault as it was then" },
        minute(time),
      ),
      ` · ${actor}`,
      role !== "person" && ` (${role})`,
    ),
  );
}

function wording(spans) {
  const one = ([start, end]) => {
    if (start === null) return end === null ? "true at any time" : `true until ${day(end)}`;
    return end === null ? `true since ${day(start)}` : `${day(start)} to ${day(end)}`;
  };
  return spans.map(one).join(", ") || "true at no time";
}
