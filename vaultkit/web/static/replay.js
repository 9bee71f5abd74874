// A chain, replayed step by step: the graph lights the way so far, and the panel shows the step's note.

import { call } from "./api.js";
import { byId, el, fill, toast } from "./dom.js";
import { flyTo } from "./stage.js";
import { openNote, state, times, update, watch } from "./state.js";
import { nameOf, spoken } from "./wording.js";

export function startReplay() {
  watch(["chain"], show);
}

export async function readChain(path, at = state) {
  const { items: steps } = await call("read_chain", { name: `./${path}`, ...times(at) });
  return { path, name: nameOf(path), steps };
}

export async function replay({ path }) {
  const chain = await readChain(path);
  const { name, steps } = chain;
  if (!steps.length) return toast(`${name} has no steps.`);
  goTo(chain, 0);
  const notes = steps.map((step) => state.graph.byPath.get(step.path)).filter(Boolean);
  const mean = (axis) => notes.reduce((sum, note) => sum + note[axis], 0) / notes.length;
  const [x, y] = [mean("x"), mean("y")];
  if (notes.length)
    flyTo({ x, y, radius: 3 + Math.max(...notes.map((note) => Math.hypot(note.x - x, note.y - y))) });
  byId("replay").querySelector(".primary").focus();
}

export function stepChain(steps) {
  if (state.chain?.steps[state.chain.at + steps]) goTo(state.chain, state.chain.at + steps);
}

function goTo(chain, at) {
  openNote(chain.steps[at].path, "", { chain: { ...chain, at } });
}

function show() {
  const bar = byId("replay");
  bar.hidden = !state.chain;
  if (!state.chain) return;
  const { name, steps, at } = state.chain;
  const { name: stepName, edge_type: edgeType } = steps[at];
  const place = `${name} · step ${at + 1} of ${steps.length}${edgeType ? ` · ${spoken(edgeType)}` : ""}`;
  fill(
    bar,
    el("div", { role: "status" }, el("small", {}, place), el("b", {}, stepName)),
    el("button", { onclick: () => stepChain(-1), "aria-disabled": at === 0 }, "Back"),
    el("button.primary", { onclick: () => stepChain(1), "aria-disabled": at === steps.length - 1 }, "Next"),
    el("button.icon", { onclick: () => update({ chain: null }), "aria-label": "End the replay" }, "×"),
  );
}
