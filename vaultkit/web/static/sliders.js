// "Known at" stops at commits, and "true at" wherever a fact starts or ends, so every step changes something.

import { byId, el, fill } from "./dom.js";
import { TIME_KEYS, state, trueMoment, update, watch } from "./state.js";
import { day, minute } from "./wording.js";

const LAPSE_MS = 14_000;
const SHORTEST_FRAME_MS = 120;
const LONGEST_FRAME_MS = 600;
const [known, truth] = [byId("known"), byId("true")];

let graphLoaded;
let lapse = null;

// `loaded` gives a promise of the graph at the times just set.
export function startSliders(loaded) {
  graphLoaded = loaded;
  known.oninput = () => moveKnown(known.valueAsNumber);
  truth.oninput = () => moveTrue(truth.valueAsNumber);
  byId("play").onclick = toggleLapse;
  byId("now").onclick = backToNow;
  byId("any").onclick = toggleAnyTime;
  watch(TIME_KEYS, show);
}

export const stepKnown = (steps) => moveKnown(Math.max(0, known.valueAsNumber + steps));
export const stepTrue = (steps) =>
  moveTrue(Math.max(0, Math.min(trueStops().length - 1, truth.valueAsNumber + steps)));
export const toggleAnyTime = () => update({ anyTime: !state.anyTime });

export function backToNow() {
  setLapse(null);
  update({ when: null, validAt: null, anyTime: false });
}

export async function toggleLapse() {
  if (lapse) return setLapse(null);
  const run = setLapse({});
  const { commits } = state.vault;
  const frame = Math.max(SHORTEST_FRAME_MS, Math.min(LONGEST_FRAME_MS, LAPSE_MS / commits.length));
  const stride = Math.ceil((commits.length * frame) / LAPSE_MS - 0.01);
  for (let stop = state.when ? known.valueAsNumber + 1 : 0; lapse === run; stop += stride) {
    update({ when: commits[stop] ?? null });
    if (!state.when) setLapse(null);
    await Promise.allSettled([graphLoaded(), new Promise((resolve) => setTimeout(resolve, frame))]);
  }
}

function setLapse(run) {
  byId("play").setAttribute("aria-pressed", Boolean(run));
  return (lapse = run);
}

function moveKnown(stop) {
  setLapse(null);
  update({ when: state.vault.commits[stop] ?? null });
}

function moveTrue(stop) {
  update({ validAt: trueStops()[stop], anyTime: false });
}

// The null among them is the time of "known at", which "true at" follows until it is moved.
function trueStops() {
  const { turns } = state.vault;
  const knownAt = state.when?.time ?? Date.now() / 1000;
  const stops = turns.length ? [turns[0] - 1, ...turns] : [];
  return [...stops.filter((time) => time <= knownAt), null, ...stops.filter((time) => time > knownAt)];
}

function show() {
  const { vault, when, validAt, anyTime } = state;
  const exact = vault.commits.findIndex(({ commit }) => commit === when?.commit);
  const nearest = () => vault.commits.findLastIndex(({ time }) => time <= when.time);
  const knownStop = !when ? vault.commits.length : exact >= 0 ? exact : nearest();
  if (when) set(known, knownStop, vault.commits.length, minute(when.time), `${when.subject} · ${when.actor}`);
  else set(known, knownStop, vault.commits.length, "Now", "the files as they are");

  const stops = trueStops();
  // An address may name a time that is no stop.
  const before = () => stops.findLastIndex((time) => time !== null && time <= validAt);
  const [at, last] = [stops.includes(validAt) ? stops.indexOf(validAt) : before(), stops.length - 1];
  if (anyTime) set(truth, at, last, "Any time", "what is not true is faded");
  else if (!last) set(truth, at, last, when ? day(when.time) : "Now", "no note is dated yet");
  else if (validAt === null) set(truth, at, last, when ? day(when.time) : "Now", "follows “known at”");
  else if (validAt < vault.turns[0]) set(truth, at, last, `Before ${day(vault.turns[0])}`, "");
  else set(truth, at, last, minute(trueMoment()), "");

  byId("any").setAttribute("aria-pressed", anyTime);
  document.body.classList.toggle("travelling", Boolean(when) || validAt !== null);
}

function set(slider, stop, last, title, detail) {
  Object.assign(slider, { max: last || 1, value: last ? stop : 1, disabled: !last });
  slider.style.setProperty("--share", last ? stop / last : 1);
  slider.setAttribute("aria-valuetext", `${title} ${detail}`);
  fill(byId(`${slider.id}-text`), el("b", {}, title), el("span", { title: detail }, detail));
}
