// What the parts of the page share. They change it with `update`, and learn of it through `watch`.

export const state = {
  vault: null, // the result of page_state
  graph: null, // the result of graph at the sliders' times, with `clusters`, `edges` and `byPath`
  when: null, // a commit of the "known at" slider; null is now
  validAt: null, // Unix seconds; null follows `when`
  anyTime: false,
  selected: null, // a path
  heading: "", // of the selected note, to scroll to
  hits: null, // the paths that a search found
  chain: null, // { name, steps, at } during a replay
  mutedTypes: new Set(),
  panel: "overview",
  dark: false,
  checks: "", // another value whenever the verdict of a note's check has changed
};

const watchers = [];

export function watch(keys, react) {
  watchers.push({ keys, react });
}

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, react } of watchers) {
    if (keys.some((key) => changed.includes(key))) react();
  }
}

export const TIME_KEYS = ["vault", "checks", "when", "validAt", "anyTime"];

// The sliders' times, as every read takes them.
export function times() {
  // Rounding up keeps the instant at which a fact starts inside its span.
  const instant = state.validAt === null ? null : new Date(Math.ceil(state.validAt * 1000)).toISOString();
  return { when: state.when?.commit, valid_at: state.anyTime ? "any" : instant };
}

export function trueMoment() {
  return state.validAt ?? state.when?.time ?? Date.now() / 1000;
}

export function openNote(path, heading = "") {
  update({ selected: path, heading, panel: "note" });
}
