// What the parts of the page share. They change it with `update`, and learn of it through `watch`.

export const PANELS = ["overview", "note", "review"];

export const state = {
  vault: null, // the result of page_state
  graph: null, // the result of graph at the sliders' times, with `clusters`, `edges` and `byPath`
  when: null, // a commit of the "known at" slider; null is now
  validAt: null, // Unix seconds; null follows `when`
  anyTime: false,
  selected: null, // a path
  part: "", // of the selected note, as in a link: "#Heading" or "#^id"
  visit: {}, // another object whenever a note is opened, with the `place` to scroll to if it was open before
  query: "", // in the search box
  hitsShown: 0, // how many results are asked for; 0 while their list is closed
  hits: null, // the paths that a search found
  chain: null, // { path, name, steps, at } during a replay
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
  if (state.chain && "selected" in changes && !("chain" in changes)) {
    changes = { ...changes, chain: stepOf(state.chain, changes.selected) };
  }
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, react } of watchers) {
    if (keys.some((key) => changed.includes(key))) react();
  }
}

// A replay is at the open note. It ends when another is opened.
function stepOf(chain, selected) {
  if (chain.steps[chain.at].path === selected) return chain;
  const at = chain.steps.findIndex(({ path }) => path === selected);
  return at < 0 ? null : { ...chain, at };
}

export const TIME_KEYS = ["vault", "checks", "when", "validAt", "anyTime"];

// The sliders' times, as every read takes them.
export function times({ when, validAt, anyTime } = state) {
  // Rounding up keeps the instant at which a fact starts inside its span.
  const instant = validAt === null ? null : new Date(Math.ceil(validAt * 1000)).toISOString();
  return { when: when?.commit, valid_at: anyTime ? "any" : instant };
}

export function trueMoment() {
  return state.validAt ?? state.when?.time ?? Date.now() / 1000;
}

export function openNote(path, part = "", more = {}) {
  update({ selected: path, part, visit: {}, panel: "note", ...more });
}
