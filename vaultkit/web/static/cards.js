// The queue's cards. A `part` is what one pair of buttons decides: a note's change, a list of writes or a proposal.

import * as decide from "./decisions.js";
import { changeCard } from "./diff.js";
import { el, fill } from "./dom.js";
import { counted, minute } from "./wording.js";

// `run` takes a decision, and sees to the queue afterwards.
export function proposalPart(proposal, run) {
  const { id, subject, actor, recorded_at: time, why, reason, conflict, changes } = proposal;
  const element = el(
    "section.card",
    {},
    head(
      subject,
      el("small", {}, `${actor} · ${minute(time)}`),
      action("Reject", () => run(() => decide.reject(proposal))),
      !conflict && action("Approve", () => run(() => decide.approve(proposal)), "primary"),
    ),
    reason && el("p.reason", {}, `It ${reason}.`),
    conflict && el("p.notice", {}, `It no longer applies: ${conflict}.`),
    changes.map((change, at) => changeCard(change, { reasons: why && !at ? [why] : [] })),
  );
  return { key: `${id} ${conflict}`, ids: [id], element, proposal };
}

export function changePart(changes, run) {
  const ids = changes.flatMap(({ covers }) => covers);
  const buttons = (some, options) => [
    action("Undo", () => run(() => undo(some, options)), "quiet"),
    action("Accept", () => run(() => decide.accept(some)), "quiet"),
  ];
  const part = { key: ids.join("\n"), ids, changes, element: null };
  const undo = (some, options) => decide.undo(some, options).catch((error) => offerEach([part], error));
  if (changes.length === 1) {
    part.element = changeCard(changes[0], { buttons: buttons(changes), reasons: reasonsOf(changes[0]) });
    return part;
  }
  const rows = changes.map((change) => changeCard(change));
  part.element = el(
    "div.together",
    {},
    el(
      "div.row",
      {},
      el("span", {}, el("b", {}, "Written together"), el("span.badge", {}, counted(changes.length, "file"))),
      el("span.buttons", {}, buttons(changes)),
    ),
    reasonsOf(changes[0]).map((why) => el("q", {}, why)),
    rows,
  );
  part.offerEach = () =>
    rows.forEach((row, at) =>
      fill(row.querySelector(".buttons"), buttons([changes[at]], { chosenAlone: true })),
    );
  return part;
}

// One note in conflict must not keep the others of its list from being undone.
function offerEach(parts, error) {
  if (error.code === "conflict") for (const part of parts) part.offerEach?.();
  throw error;
}

// The card's own buttons cover those of its parts that are not settled when they are pressed.
export function sessionCard(parts, isCut, run) {
  const changes = parts.flatMap((part) => part.changes);
  const latest = Math.max(...changes.map(({ recorded_at: time }) => Date.parse(time))) / 1000;
  const onOpen = (decision) => () => {
    const open = parts.filter(({ settled }) => !settled).flatMap((part) => part.changes);
    run(() => decision(open));
  };
  const undo = (open) => decide.undo(open).catch((error) => offerEach(parts, error));
  const scope = isCut ? "these" : "session";
  return el(
    parts.length > 1 ? "section.card" : "section.card.single",
    {},
    head(
      changes[0].actor,
      el(
        "small",
        {},
        `${minute(latest)} · ${counted(changes.length, "change")}${isCut ? " shown so far" : ""}`,
      ),
      action(`Undo ${scope}`, onOpen(undo)),
      action(`Accept ${scope}`, onOpen(decide.accept), "primary"),
    ),
    parts.map(({ element }) => element),
  );
}

// It keeps its place and its size, so that nothing slides under the pointer.
export function markSettled(element, text) {
  element.classList.add("settled");
  const [first] = element.querySelectorAll(".buttons");
  for (const button of element.querySelectorAll(".buttons button")) button.disabled = true;
  if (!first.querySelector(".stamp")) first.append(el("span.stamp", {}, text));
}

const reasonsOf = ({ commits }) => [...new Set(commits.map(({ why }) => why))].filter(Boolean);

function head(title, subtitle, ...buttons) {
  return el("div.row.head", {}, el("div", {}, el("b", {}, title), subtitle), el("span.buttons", {}, buttons));
}

function action(label, act, kind = "plain") {
  // By the second half of a double click, the next change may have moved under the pointer.
  return el(`button.${kind}`, { onclick: (event) => event.detail > 1 || act() }, label);
}
