// The search box. It searches at the sliders' times, and lights its hits in the graph.

import { isCorrecting } from "./address.js";
import { call, coalesced } from "./api.js";
import { byId, el } from "./dom.js";
import { marks } from "./marks.js";
import { dot } from "./palette.js";
import { TIME_KEYS, openNote, state, times, update, watch } from "./state.js";
import { renew } from "./steady.js";
import { counted } from "./wording.js";

const PAGE = 30;
const [box, list] = [byId("search"), byId("hits")];

let hits = [];
let total = 0;
let answered = null; // the query that `hits` are for
let active = 0;

export function startSearch() {
  box.oninput = () => ask(PAGE);
  box.onfocus = () => ask(state.hitsShown || PAGE);
  // It stays the active element when the person only turns to another window, or to the address bar.
  box.onblur = () => document.activeElement === box || update({ hitsShown: 0 });
  box.onkeydown = onKey;
  // A click in the list must not take the focus, or the list would close before the click ends.
  list.onmousedown = (event) => event.preventDefault();
  list.onclick = ({ target }) => (target.closest("button") ? showMore() : choose(hits[numberOf(target)]));
  list.onmousemove = ({ target }) => numberOf(target) >= 0 && activate(numberOf(target));
  watch(["query", "hitsShown"], showBox);
  watch([...TIME_KEYS, "query", "hitsShown"], search);
}

const options = () => [...list.querySelectorAll("[role=option]")];
const numberOf = (element) => options().indexOf(element.closest("[role=option]"));
const ask = (count) => update({ query: box.value, hitsShown: box.value.trim() ? count : 0 });
const showMore = () => update({ hitsShown: state.hitsShown + PAGE });

function showBox() {
  if (box.value !== state.query) box.value = state.query;
  if (state.hitsShown) box.focus();
  else close();
  // After Back, the keys belong to the page again.
  if (!state.hitsShown && isCorrecting()) box.blur();
}

const search = coalesced(async () => {
  const { query, hitsShown: limit } = state;
  if (!limit) return;
  const found = await call("search", { query: query.trim(), limit, ...times() });
  const paths = found.items.map(({ path }) => path);
  const { paths: hidden } = await call("page_hidden", { paths, ...times() });
  if (!state.hitsShown) return;
  const chosen = query === answered ? paths.indexOf(hits[active]?.path) : -1;
  if (query !== answered) list.replaceChildren();
  [hits, total, answered] = [found.items, found.total, query];
  const summary = [
    (hits.length < total ? `${hits.length} of ` : "") + counted(total, "result"),
    found.not_valid && `${found.not_valid} not true at this time`,
    ...found.notices,
  ];
  setOpen(true);
  renew(
    list,
    el(
      "div",
      {},
      hits.map((hit) => option(hit, hidden.includes(hit.path))),
      el(
        "p.row",
        {},
        summary.filter(Boolean).join(" · "),
        hits.length < total && el("button", { tabindex: -1 }, "More"),
      ),
    ),
  );
  activate(Math.max(chosen, 0));
  update({ hits: paths });
});

function option(hit, isHidden) {
  return el(
    "div",
    { role: "option" },
    el(
      "div",
      {},
      dot(hit.type),
      el("b", {}, hit.name),
      el("small", {}, hit.via ? `via ${hit.via}` : hit.path.split("/").slice(0, -1).join("/")),
    ),
    el("div.badges", {}, marks(hit, isHidden)),
    el("small", { dir: "auto" }, hit.snippet),
  );
}

async function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && hits.length) {
    event.preventDefault();
    if (active + step === hits.length && hits.length < total) {
      showMore();
      await search();
    }
    activate((active + step + hits.length) % hits.length);
    options()[active]?.scrollIntoView({ block: "nearest" });
  } else if (event.key === "Enter" && !event.isComposing) {
    // What was typed last may not have been answered yet.
    ask(state.hitsShown || PAGE);
    if (answered !== state.query) await search();
    choose(hits[active]);
  } else if (event.key === "Escape") {
    // The browser would empty the box.
    event.preventDefault();
    box.blur();
    byId("stage").focus();
  }
}

function activate(at) {
  active = at;
  options().forEach((each, place) => {
    each.id = `hit-${place}`;
    each.setAttribute("aria-selected", place === at);
  });
  box.setAttribute("aria-activedescendant", `hit-${at}`);
}

function choose(hit) {
  if (!hit) return;
  openNote(hit.path, hit.heading ? `#${hit.heading}` : "", { hitsShown: 0 });
  byId("note").focus({ preventScroll: true });
}

function close() {
  [hits, answered] = [[], null];
  setOpen(false);
  update({ hits: null });
}

function setOpen(open) {
  list.hidden = !open;
  box.setAttribute("aria-expanded", open);
}
