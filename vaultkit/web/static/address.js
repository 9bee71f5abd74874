// The address holds what is shown, so Back, Forward, a reload and a second tab work as anywhere else.

import { call } from "./api.js";
import { byId, toast } from "./dom.js";
import { readChain } from "./replay.js";
import { PANELS, openNote, state, update, watch } from "./state.js";

// Browsers ignore a page that rewrites its address at every step of a slider.
const REWRITE_MS = 350;
const LATEST_SECOND = 253402300800; // of the year 9999

let written = null; // what the current entry of the history stands for
let run = null; // "times" or "search" while such changes share that entry
let rewriting = null;
let isQuiet = false;
let restorations = 0;

export async function startAddress() {
  addEventListener("popstate", restore);
  addEventListener("click", followLink);
  await restore();
  watch(["selected", "visit", "panel", "when", "validAt", "anyTime", "query", "hitsShown", "chain"], record);
}

// A change that the person did not make is no step to go back over.
export function correct(changes) {
  isQuiet = true;
  update(changes);
  isQuiet = false;
}

export const isCorrecting = () => isQuiet;

// Where the open note is scrolled to.
export function keepPlace(place) {
  sessionStorage.setItem(`place ${history.state?.entry}`, JSON.stringify(place));
}

const keptPlace = () => JSON.parse(sessionStorage.getItem(`place ${history.state?.entry}`));
const usualPanel = (selected) => (selected ? "note" : "overview");

function parts() {
  const { selected, part, panel, when, validAt, anyTime, query, hitsShown, chain } = state;
  return {
    where: {
      note: selected,
      part: selected && part,
      chain: chain?.path,
      step: chain && chain.at + 1,
      panel: panel !== usualPanel(selected) && panel,
    },
    times: { known: when?.commit, true: anyTime ? "any" : validAt?.toString() },
    search: { search: query, hits: hitsShown },
  };
}

function text(...groups) {
  const given = groups.flatMap(Object.entries).filter(([, value]) => value);
  return given.map(([name, value]) => `${name}=${encodeURIComponent(value)}`).join("&");
}

function address({ where, times, search }) {
  return `${location.pathname}#${text(where, times, search)}`.replace(/#$/, "");
}

function record() {
  const now = parts();
  const changed = Object.keys(now).find((group) => text(now[group]) !== text(written[group]));
  if (!changed) return;
  const continues = changed === run || (changed === "search" && !state.hitsShown);
  if (isQuiet || continues) {
    written = now;
    if (!rewriting) rewrite();
    return;
  }
  const place = changed !== "where" && keptPlace();
  if (rewriting) rewrite();
  history.pushState({ entry: crypto.randomUUID() }, "", address(now));
  if (place) keepPlace(place);
  [written, run] = [now, changed === "where" ? null : changed];
}

function rewrite() {
  clearTimeout(rewriting);
  rewriting = null;
  if (new URL(address(written), location.href).href === location.href) return;
  history.replaceState(history.state, "", address(written));
  rewriting = setTimeout(rewrite, REWRITE_MS);
}

async function restore() {
  clearTimeout(rewriting);
  rewriting = run = null;
  const given = new URLSearchParams(location.hash.slice(1));
  if (given.has("token")) return location.reload();
  if (!history.state) history.replaceState({ entry: crypto.randomUUID() }, "");
  const [own, selected, truth] = [++restorations, given.get("note"), given.get("true")];
  const when = await commitNamed(given.get("known"));
  const times = {
    when,
    anyTime: truth === "any",
    validAt: Math.abs(parseFloat(truth)) < LATEST_SECOND ? parseFloat(truth) : null,
  };
  const chain = given.has("chain") && (await readChain(given.get("chain"), times).catch(() => null));
  if (own !== restorations) return;
  const at = Number(given.get("step")) - 1;
  correct({
    ...times,
    selected,
    part: given.get("part") ?? "",
    visit: { place: keptPlace() },
    panel: PANELS.find((panel) => panel === given.get("panel")) ?? usualPanel(selected),
    query: given.get("search") ?? "",
    hitsShown: Math.max(0, parseInt(given.get("hits")) || 0),
    chain: chain?.steps?.[at] ? { ...chain, at } : null,
  });
  written = parts();
}

async function commitNamed(commit) {
  if (!commit) return null;
  const stop = [state.when, ...(state.vault?.commits ?? [])].find((each) => each?.commit === commit);
  try {
    return stop ?? (await call("page_stop", { when: commit })).stop;
  } catch (error) {
    toast(`${error.message} The vault is shown as it is now.`);
    return null;
  }
}

function followLink(event) {
  const link = event.target.closest?.('a[href^="#note="], a[href^="#search="]');
  if (!link) return;
  const given = new URLSearchParams(link.hash.slice(1));
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (given.has("search")) {
    update({ query: given.get("search") });
    byId("search").focus();
  } else {
    openNote(given.get("note"), given.get("part") ?? "");
    byId("note").focus({ preventScroll: true });
  }
}

// A link that is opened in another tab, or copied, takes both times along.
addEventListener("pointerdown", ({ target }) => {
  const link = target.closest?.('a[href^="#note="]');
  if (!link) return;
  const given = new URLSearchParams(link.hash.slice(1));
  link.setAttribute("href", `#${text({ note: given.get("note"), part: given.get("part") }, parts().times)}`);
});
