// The note panel: the selected note at the sliders' times.

import { correct, isCorrecting, keepPlace } from "./address.js";
import { Refusal, call, coalesced } from "./api.js";
import { rendered, reveal, startArticles } from "./article.js";
import { byId, el, noteLink, toast } from "./dom.js";
import { marks } from "./marks.js";
import { dot, edgeColour } from "./palette.js";
import { replay } from "./replay.js";
import { backToNow } from "./sliders.js";
import { checkBox } from "./sources.js";
import { TIME_KEYS, state, times, watch } from "./state.js";
import { placeIn, renew, returnTo } from "./steady.js";
import { eventRow, travelTo, validityChart } from "./timeline.js";
import { minute, nameOf, spoken } from "./wording.js";

const LOOK_MS = 1000;
const MOST_NEIGHBOURS = 100;
const MOST_OPEN_PROPERTIES = 14;
// The badges and the timeline say these already.
const SHOWN_ELSEWHERE = ["type", "layer", "status", "valid_from", "valid_to"];
const panel = byId("note");

const tables = {}; // the view and the number of rows that were asked of each base or query
let shown = {}; // the visit on display, what tells its file from others, its attachments, and the note that it last gave way from
let truthMovedIn = null; // a visit
let dress;

export function startNote() {
  dress = startArticles(panel);
  watch(["validAt"], () => isCorrecting() || (truthMovedIn = state.visit));
  watch([...TIME_KEYS, "selected", "visit", "panel", "dark"], () => state.panel === "note" && show());
  panel.onscroll = () => shown.visit === state.visit && !panel.hidden && keepPlace(placeIn(panel));
  panel.addEventListener("click", ({ target }) => {
    const key = target.matches("button") && target.closest("[data-table]")?.dataset.table;
    if (!key) return;
    const { view, rows } = target.dataset;
    tables[key] = view ? { view } : { ...tables[key], rows: Number(rows) };
    show();
  });
  setInterval(lookAtAttachments, LOOK_MS);
}

const lookAtAttachments = coalesced(async () => {
  const paths = Object.keys(shown.attachments ?? {});
  if (!paths.length || state.when || panel.hidden || document.hidden) return;
  // The header says so if the server has gone.
  const now = await call("page_revisions", { paths }).catch(() => null);
  if (now && JSON.stringify(now.attachments) !== JSON.stringify(shown.attachments)) await show();
});

const show = coalesced(async () => {
  const { selected, part, visit } = state;
  const empty = (text) => {
    shown = {};
    renew(panel, el("div", {}, el("p.empty", {}, text)));
  };
  if (!selected) return empty("Click a note in the graph, or press / to search.");
  const follow = truthMovedIn === visit;
  truthMovedIn = null;
  const open = shown.visit === visit ? shown : { visit };
  let answer;
  try {
    answer = await read({ path: selected, ...open.file, part, follow, tables }, times());
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return open === shown ? toast(error.message) : empty(error.message);
  }
  if (state.visit !== visit || state.selected !== selected) return;

  const { note, blob, line } = answer;
  const moved = note && note.path !== selected;
  if (moved) open.replaced = line.find(({ path }) => path === selected);
  if (note) open.file = { blob, committed_as: answer.versions[0]?.path ?? open.file?.committed_as };
  open.attachments = answer.attachments;
  const isNew = open !== shown;
  shown = open;
  if (isNew) panel.replaceChildren();
  renew(panel, el("div", {}, note ? sections(answer, open.replaced) : missing(answer, selected)));
  const verdict = note?.check && checkBox(note.path, note.check);
  if (verdict && !verdict.isConnected) panel.querySelector(":scope > .check").append(verdict);
  dress();
  if (isNew) {
    panel.scrollTop = 0;
    if (visit.place) returnTo(panel, visit.place);
    else reveal(panel.querySelector("[data-target]"));
  }
  // The graph and the address go where the panel went.
  if (moved) correct({ selected: note.path });
});

async function read(asked, when) {
  const answer = await call("page_note", { ...asked, ...when });
  const name = `./${answer.note?.path}`;
  // The file can go between the two calls, and the next look at the vault then brings both again.
  const around =
    answer.note && (await call("drill", { name, limit: MOST_NEIGHBOURS, ...when }).catch(() => null));
  return { ...answer, around };
}

function sections(answer, replaced) {
  const { note, instead, hidden, html, line, obsidian, notices, versions, around } = answer;
  const link = ({ path, name }) => noteLink(path, name);
  return [
    el("small.path", {}, note.path),
    el("h2", { dir: "auto" }, note.name),
    el(
      "div.badges",
      {},
      el("span.badge", {}, dot(note.type), note.type),
      marks({ ...note, check: null }, hidden),
      el("a.outside", { href: obsidian }, "Open in Obsidian"),
    ),
    replaced &&
      note.valid &&
      el("p.notice", {}, "This holds at this time, in place of ", link(replaced), "."),
    instead && el("p.notice", {}, "What holds instead is ", link(instead), "."),
    notices.map((notice) => el("p.notice", {}, notice)),
    note.type === "chain" &&
      el("button.primary", { onclick: () => replay(note), "data-key": note.path }, "Replay this chain"),
    note.check && el("div.check"),
    properties(answer),
    rendered("article", html),
    el("h3", {}, "Timeline"),
    validityChart(line, note.path, versions),
    events(answer),
    around && [
      neighbours("Links to", around.outgoing, around.outgoing_total),
      neighbours("Linked from", around.incoming, around.incoming_total),
    ],
  ];
}

function missing(answer, path) {
  const { instead, last_known: known, versions } = answer;
  const name = nameOf(path);
  const time = state.when && minute(state.when.time);
  const reason = time ? `This note was not in the vault on ${time}.` : "This note is not in the vault now.";
  return [
    el("small.path", {}, path),
    el("h2", { dir: "auto" }, name),
    el("p.notice", {}, reason),
    instead &&
      el(
        "p",
        {},
        time ? "What was believed then: " : "What holds instead: ",
        noteLink(instead.path, instead.name),
      ),
    el(
      "div.offers",
      {},
      known &&
        el(
          "button.primary",
          { onclick: () => travelTo(known), "data-key": known.commit },
          `See it as it was on ${minute(known.recorded_at)}`,
        ),
      time && el("button", { onclick: backToNow }, "Back to the present"),
      !known && el("button", { onclick: () => searchFor(name), "data-key": name }, "Search for its name"),
    ),
    versions.length && [el("h3", {}, "Timeline"), events(answer)],
  ];
}

function searchFor(name) {
  byId("search").value = name;
  byId("search").focus();
}

function properties({ note, properties: all }) {
  const rows = Object.entries(all).filter(
    ([key, value]) => value && (!SHOWN_ELSEWHERE.includes(key) || value.includes("<a ")),
  );
  const isOpen = rows.length <= MOST_OPEN_PROPERTIES && note.type !== "conversation";
  return (
    rows.length &&
    el(
      "details.properties",
      { open: isOpen ? "" : undefined },
      el("summary", {}, "Properties"),
      el(
        "dl",
        {},
        rows.map(([key, value]) => [el("dt", {}, spoken(key)), rendered("dd", value)]),
      ),
    )
  );
}

function events({ versions, version_count: count }) {
  const row = (version) => eventRow(version, `${version.verb ?? version.subject}: ${version.summary}`);
  return [el("ol.events", {}, versions.map(row)), more(count - versions.length)];
}

function neighbours(title, notes, total) {
  const row = ({ path, name, type, valid, via, edge_type: edgeType }) =>
    el(
      "div.row",
      {},
      noteLink(path, dot(type), valid ? name : el("s", { title: "Not true at this time" }, name)),
      el("small", { style: { color: edgeColour(edgeType) } }, spoken(edgeType), via && ` (${via})`),
    );
  return total && [el("h3", {}, title), notes.map(row), more(total - notes.length)];
}

function more(count) {
  return count && el("small", {}, `and ${count.toLocaleString()} more`);
}
