// The note panel: the selected note at the sliders' times.

import { Refusal, call, coalesced } from "./api.js";
import { byId, el, fill, noteLink } from "./dom.js";
import { dot, edgeColour } from "./palette.js";
import { replay } from "./replay.js";
import { TIME_KEYS, state, times, watch } from "./state.js";
import { eventRow, validityChart } from "./timeline.js";
import { spoken } from "./wording.js";

const MOST_NEIGHBOURS = 100;
const MOST_VERSIONS = 50;
// The badges and the timeline say these already.
const SHOWN_ELSEWHERE = ["type", "layer", "status", "valid_from", "valid_to"];
const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const panel = byId("note");

let scrolledTo = null;

export function startNote() {
  watch([...TIME_KEYS, "selected", "heading", "panel", "dark"], () => state.panel === "note" && show());
}

const show = coalesced(async () => {
  const { selected, heading } = state;
  if (!selected) return fill(panel, el("p.empty", {}, "Click a note in the graph, or press / to search."));
  try {
    fill(panel, await sections(selected, times()));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return fill(panel, el("p.empty", {}, error.message));
  }
  panel.querySelectorAll("img[data-file]").forEach((image) => pictures.observe(image));
  if (scrolledTo !== `${selected}#${heading}`) {
    scrolledTo = `${selected}#${heading}`;
    const wanted = heading.split("#").at(-1).toLowerCase();
    panel.scrollTop = 0;
    const headings = [...panel.querySelectorAll("article :is(h1, h2, h3, h4, h5, h6)")];
    if (wanted) headings.find((each) => each.textContent.toLowerCase() === wanted)?.scrollIntoView();
  }
});

async function sections(selected, when) {
  const { note, html, properties, line, obsidian, notices } = await call("page_note", {
    name: `./${selected}`,
    ...when,
  });
  const name = `./${note.path}`;
  const [around, history] = await Promise.all([
    call("drill", { name, limit: MOST_NEIGHBOURS, ...when }),
    call("history", { name, limit: MOST_VERSIONS }),
  ]);
  const rows = Object.entries(properties).filter(
    ([key, value]) =>
      value &&
      !(["id", "vaultkit_id"].includes(key) && UUID.test(value)) &&
      (!SHOWN_ELSEWHERE.includes(key) || value.includes("<a ")),
  );
  return [
    el("small.path", {}, note.path),
    el("h2", { dir: "auto" }, note.name),
    el("div.badges", {}, badges(note), el("a.outside", { href: obsidian }, "Open in Obsidian")),
    notices.map((notice) => el("p.notice", {}, notice)),
    note.type === "chain" && el("button.primary", { onclick: () => replay(note) }, "Replay this chain"),
    note.image && el("img", { src: source(note), alt: note.name }),
    rendered("article", html),
    rows.length &&
      el(
        "dl",
        {},
        rows.map(([key, value]) => [el("dt", {}, spoken(key)), rendered("dd", value)]),
      ),
    el("h3", {}, "Timeline"),
    validityChart(line, note.path, history.items),
    el(
      "ol.events",
      {},
      history.items.map((version) =>
        eventRow(version, `${version.verb ?? version.subject}: ${version.summary}`),
      ),
    ),
    more(history.total - history.items.length),
    history.notices.map((notice) => el("small", {}, notice)),
    neighbours("Links to", around.outgoing, around.outgoing_total),
    neighbours("Linked from", around.incoming, around.incoming_total),
  ];
}

// The only markup that the page takes from outside. The server made it, and escaped all of the note's own.
function rendered(tag, html) {
  return Object.assign(el(tag, { dir: "auto" }), { innerHTML: html });
}

function badges({ type, layer, status, valid, under_review: underReview, forked_with: rivals, grounded }) {
  return [
    el("span.badge", {}, dot(type), type),
    layer !== "warm" && el("span.badge", {}, layer),
    status && el("span.badge", {}, status),
    !valid && el("span.badge.bad", {}, "not true at this time"),
    underReview && el("span.badge.bad", {}, "under review"),
    rivals?.length > 0 && el("span.badge.bad", {}, `fork: ${rivals.join(", ")} replaced the same note`),
    grounded && el(grounded === "holds" ? "span.badge.good" : "span.badge.bad", {}, `check ${grounded}`),
  ];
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

// An image cannot send the token, so its bytes come through `at`, once it is scrolled to.
const pictures = new IntersectionObserver((entries) => {
  for (const { target: image } of entries.filter((entry) => entry.isIntersecting)) {
    pictures.unobserve(image);
    call("at", { name: `./${image.dataset.file}`, when: state.when?.commit }).then(
      (file) => (image.src = source(file)),
      (error) => (image.alt = error.message),
    );
  }
});

function source({ media_type: mediaType, image }) {
  return `data:${mediaType};base64,${image}`;
}
