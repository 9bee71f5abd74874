// One note's change, as review and proposals describe it.

import { el, noteLink } from "./dom.js";
import { spoken } from "./wording.js";

const CONTEXT = 90;
const LONGEST_CHANGE = 1500;

export function changeCard(change, { buttons = [], reasons = [] } = {}) {
  const { old_path: oldPath, valid, was_valid: wasValid } = change;
  const properties = change.properties.filter(({ incidental }) => !incidental);
  // An edge that a property makes is shown as that property.
  const inBody = (edge) =>
    edge.edge_type !== "refers_to" && !properties.some((each) => each.name === edge.edge_type);
  const edgeRow = (tag) => (edge) => [
    el("dt", {}, spoken(edge.edge_type)),
    el("dd", {}, el(tag, {}, edgeText(edge))),
  ];
  const rows = [
    properties.map(({ name: key, before, after, spelt_before: wasSpelt, spelt_after: isSpelt }) => [
      el("dt", {}, spoken(key)),
      el("dd", {}, value("del", wasSpelt ?? before), value("ins", isSpelt ?? after)),
    ]),
    change.edges_removed.filter(inBody).map(edgeRow("del")),
    change.edges_added.filter(inBody).map(edgeRow("ins")),
  ].flat();
  return el(
    "div.change",
    {},
    el(
      "div.row",
      {},
      noteTitle(
        change,
        el("span.badge", {}, oldPath ? `was ${oldPath}` : change.change),
        wasValid && valid === false && el("span.badge.bad", {}, "no longer true"),
      ),
      el("span.buttons", {}, buttons),
    ),
    reasons.map((why) => el("q", {}, why)),
    change.body.length && el("div.words", { dir: "auto" }, change.body.map(piece)),
    change.remark && el("p.finding", {}, change.remark),
    rows.length && el("dl", {}, rows),
  );
}

// With its folder, since two notes may have one name.
export function noteTitle({ path, name }, ...badges) {
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  return el("span", {}, noteLink(path, el("b", {}, name)), badges, folder && el("small.folder", {}, folder));
}

function piece({ kind, text }, at, pieces) {
  const isLast = at === pieces.length - 1;
  const other = pieces[kind === "added" ? at - 1 : at + 1];
  const isSpacing = !text.trim() || (other?.kind !== "equal" && unspaced(other?.text) === unspaced(text));
  if (kind !== "equal" && isSpacing) return el(kind === "added" ? "ins" : "del", {}, withSigns(text));
  if (isLast) text = text.trimEnd() || text;
  if (kind !== "equal") return el(kind === "added" ? "ins" : "del", {}, folded(text, LONGEST_CHANGE, 0));
  return folded(text, at ? CONTEXT : 0, isLast ? 0 : CONTEXT);
}

const unspaced = (text) => text?.replace(/\s/g, "");

// White space that comes or goes would otherwise show as nothing.
const SIGNS = { "\n": "↵", "\t": "→" };
const withSigns = (text) =>
  text
    .split(/(\s)/)
    .map((part, at) => (at % 2 ? el("span", { "data-sign": SIGNS[part] ?? "·" }, part) : part));

// The middle of a long text waits behind a button.
function folded(text, head, tail) {
  if (text.length < head + tail + CONTEXT) return text;
  const middle = text.slice(head, text.length - tail);
  const unfold = el(
    "button.fold",
    { onclick: () => unfold.replaceWith(middle) },
    `${middle.length.toLocaleString()} more characters`,
  );
  return [text.slice(0, head), unfold, text.slice(text.length - tail)];
}

function value(tag, written) {
  const text = (each) => (typeof each === "string" ? each : JSON.stringify(each));
  return written !== null && el(tag, {}, [written].flat().map(text).join(", "));
}

function edgeText({ target, weight, valid_from: from, valid_to: to }) {
  return [target, `weight ${weight}`, from && `from ${from}`, to && `until ${to}`].filter(Boolean).join(", ");
}
