// The review queue: proposals, agents' sessions, and what no longer holds. It is always about the present.
// Only the person's own clicks move a card. What arrives waits behind a button, and what is settled
// elsewhere is marked where it stands.

import { call } from "./api.js";
import { changePart, markSettled, proposalPart, sessionCard } from "./cards.js";
import { onTakenBack } from "./decisions.js";
import { byId, el, fill, toast } from "./dom.js";
import { followSources } from "./sources.js";
import { state, watch } from "./state.js";
import { showChecks, showDrift, tidyTroubles, troubleCounts, troubles } from "./troubles.js";
import { counted } from "./wording.js";

const PAGE = 50;

const panel = byId("review");
const summary = el("span.summary", { role: "status" });
const renewal = el("button.renewal", { onclick: () => inTurn(() => draw({ toNew: true })) });
const cards = el("div.cards");
const empty = el("p.empty", { hidden: "" });

let limit = PAGE;
let parts = []; // on display
let known = new Set(); // the ids of all that waited at the last drawing, beyond the limit too
let proposalsBeyond = 0;
let now = null; // what waits: { changes: their ids, entry by entry; proposals: the listing }
let lookAgain;

// `look` makes the page catch up with the vault at once.
export function startReview(look, graphLoaded) {
  lookAgain = look;
  fill(panel, el("div.bar", {}, summary, renewal), empty, cards, troubles);
  onTakenBack(() => inTurn(draw).then(look));
  // The graph goes first, since the queue has to wait until all of the history is indexed.
  watch(["vault"], () => Promise.allSettled([graphLoaded()]).then(followSoon));
  let wasOpen = false;
  watch(["panel"], () => {
    if (isOpen() && !wasOpen) enter();
    if (wasOpen && !isOpen()) tidy();
    wasOpen = isOpen();
  });
  const listener = (show) => (answer) => {
    show(answer);
    if (!isOpen()) tidyTroubles();
    showTotals();
  };
  new Promise((resolve) => watch(["vault"], resolve)).then(() =>
    followSources(listener(showChecks), listener(showDrift)),
  );
}

const isOpen = () => state.panel === "review";

// Whoever comes back from a note finds the cards as they were.
async function enter() {
  if (parts.some(({ settled }) => !settled)) return followSoon();
  panel.classList.add("loading");
  await inTurn(draw);
  panel.classList.remove("loading");
}

// One at a time, so that an answer from before a decision never lands after it.
let turn = Promise.resolve();
function inTurn(work) {
  return (turn = turn.then(() => work()).catch((error) => toast(error.message)));
}

let willFollow = false;
function followSoon() {
  if (willFollow) return;
  willFollow = true;
  inTurn(() => {
    willFollow = false;
    return follow();
  });
}

async function load() {
  const size = isOpen() || parts.length ? limit : 0;
  const [{ changes }, proposals] = await Promise.all([
    call("page_waiting"),
    call("proposals", { limit: size }),
  ]);
  return { changes, proposals };
}

async function follow() {
  now = await load();
  const waiting = new Set(now.changes.flat());
  for (const part of parts.filter(({ settled }) => !settled)) {
    const today = part.proposal && now.proposals.items.find(({ id }) => id === part.ids[0]);
    if (today ? today.conflict === part.proposal.conflict : part.ids.every((id) => waiting.has(id))) continue;
    const isPartly = today || part.ids.some((id) => waiting.has(id));
    part.settled = isPartly ? "has changed" : "no longer waits";
    // Whatever is left of it counts as new.
    for (const id of part.ids) known.delete(id);
    markSettled(part.element, part.settled);
  }
  for (const card of cards.querySelectorAll(".card:not(.settled)")) {
    const own = parts.filter(({ element }) => card.contains(element));
    if (own.every(({ settled }) => settled)) markSettled(card, own[0].settled);
  }
  if (!isOpen()) tidy();
  showTotals();
}

async function draw({ toNew = false } = {}) {
  const loaded = await load();
  const changes = await firstChanges();
  const earlier = new Map(parts.filter(({ settled }) => !settled).map((part) => [part.key, part]));
  const groups = Map.groupBy(changes, (change) => change.together ?? change);
  // A part that stays is the same element, with all that the person has unfolded in it.
  parts = [
    ...loaded.proposals.items.map((proposal) => proposalPart(proposal, run)),
    ...[...groups.values()].map((group) => changePart(group, run)),
  ].map((part) => earlier.get(part.key) ?? part);
  const fresh = toNew ? parts.filter(({ ids }) => ids.some((id) => !known.has(id))) : [];
  for (const part of parts) part.element.classList.toggle("fresh", fresh.includes(part));
  now = loaded;
  known = new Set([...now.changes.flat(), ...parts.flatMap(({ ids }) => ids)]);
  proposalsBeyond = now.proposals.total - now.proposals.items.length;
  if (toNew) tidyTroubles();
  layOut();
  fresh[0]?.element.closest(".card").scrollIntoView({ block: "nearest" });
  fresh[0]?.element.scrollIntoView({ block: "nearest" });
  followSoon();
}

// A list of writes is decided as one, so it is never cut.
async function firstChanges() {
  for (let size = limit + 1; ; size += 4 * PAGE) {
    const { items } = await call("review", { limit: size });
    const last = items[limit - 1]?.together;
    const end = items.findIndex(({ together }, at) => at >= limit && !(last && together === last));
    if (end >= 0 || items.length < size) return end < 0 ? items : items.slice(0, end);
  }
}

function layOut() {
  const shown = new Set(parts.flatMap(({ ids }) => ids));
  const beyond = now.changes.filter((ids) => ids.every((id) => known.has(id) && !shown.has(id))).length;
  const [proposals, changes] = [parts.filter((part) => part.proposal), parts.filter((part) => part.changes)];
  const sessions = [
    ...Map.groupBy(changes, ({ changes: [{ session, actor }] }) => `${session} ${actor}`).values(),
  ];
  const more = (count) =>
    count > 0 && el("button.more", { onclick: showMore }, `Show more (${counted(count, "other")})`);
  const hadFocus = cards.contains(document.activeElement) || document.activeElement === renewal;
  const { scrollTop } = panel;
  cards.replaceChildren();
  fill(
    cards,
    proposals.length && [el("h3", {}, "Proposals"), proposals.map(({ element }) => element)],
    more(proposalsBeyond),
    changes.length && el("h3", {}, "Changes by agents"),
    sessions.map((own, at) => sessionCard(own, beyond > 0 && at === sessions.length - 1, run)),
    more(beyond),
  );
  panel.scrollTop = scrollTop;
  // Never to another change's button, which a second press of Enter would then set off.
  if (hadFocus) panel.focus({ preventScroll: true });
  showTotals();
}

function showMore() {
  limit += PAGE;
  inTurn(draw);
}

function tidy() {
  tidyTroubles();
  if (!parts.some(({ settled }) => settled)) return;
  parts = parts.filter(({ settled }) => !settled);
  layOut();
}

let isDeciding = false;

// `decision` gives the ids that it has settled, whose cards go. No card comes in their place.
async function run(decision) {
  if (isDeciding) return;
  isDeciding = true;
  panel.setAttribute("aria-busy", true);
  await inTurn(async () => {
    const done = new Set(await decision());
    if (!done.size) return;
    for (const id of done) known.delete(id);
    parts = parts.flatMap((part) => remainder(part, done));
    const items = now.proposals.items.filter(({ id }) => !done.has(id));
    now = {
      changes: now.changes.filter((ids) => ids.some((id) => !done.has(id))),
      proposals: { items, total: now.proposals.total - (now.proposals.items.length - items.length) },
    };
    layOut();
  });
  isDeciding = false;
  panel.removeAttribute("aria-busy");
  followSoon();
  await lookAgain();
}

// Of a list of writes, one note may have been decided alone.
function remainder(part, done) {
  if (!part.ids.some((id) => done.has(id))) return [part];
  const rest = part.changes?.filter(({ covers }) => !covers.every((id) => done.has(id))) ?? [];
  if (rest.length === part.changes?.length) return [part];
  if (!rest.length) return [];
  const smaller = changePart(rest, run);
  smaller.offerEach?.();
  return [smaller];
}

function showTotals() {
  if (!now) return;
  const { failing, drift, unknown, pending } = troubleCounts();
  const total = now.changes.length + now.proposals.total + failing + drift + unknown;
  Object.assign(byId("waiting"), { textContent: total.toLocaleString(), hidden: !total });

  const jump = (target, tone, count, text) =>
    count && el(`button.badge.${tone}`, { onclick: () => target.scrollIntoView() }, text);
  const chips = [
    jump(cards, "plain", now.proposals.total, counted(now.proposals.total, "proposal")),
    jump(cards, "plain", now.changes.length, counted(now.changes.length, "change")),
    jump(troubles, "bad", failing, `${failing.toLocaleString()} in doubt`),
    jump(troubles, "bad", drift, counted(drift, "drift")),
    jump(troubles, "unsure", unknown, `${unknown.toLocaleString()} unchecked`),
    pending ? el("small", {}, "Reading the sources…") : !total && el("small", {}, "All clear"),
  ].filter(Boolean);
  if (chips.map((chip) => chip.textContent).join("") !== summary.textContent) fill(summary, chips);

  const knownProposals =
    parts.filter(({ proposal, settled }) => proposal && !settled).length + proposalsBeyond;
  const arrivals =
    now.changes.filter((ids) => ids.some((id) => !known.has(id))).length +
    Math.max(0, now.proposals.total - knownProposals);
  Object.assign(renewal, {
    textContent: arrivals ? `Show ${arrivals.toLocaleString()} new` : "Clear settled",
    hidden: !arrivals && !parts.some(({ settled }) => settled),
  });
  renewal.classList.toggle("primary", arrivals > 0);
  empty.hidden = total > 0 || pending || parts.length > 0 || !troubles.hidden;
  empty.textContent = empty.hidden ? "" : "Nothing waits for you. What agents change will appear here.";
}
