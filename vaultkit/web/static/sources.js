// Follows the live sources and the code that notes are tied to. They change while no file of the vault does.

import { call } from "./api.js";
import { el, fill } from "./dom.js";
import { checkEvidence, setAge, showAges, verdictBadge } from "./evidence.js";
import { state, update, watch } from "./state.js";
import { holdingStill } from "./steady.js";

const SHORTEST_PAUSE_MS = 2000;
const LONGEST_PAUSE_MS = 10_000;

const box = el("div.verdict");
let boxed = {};

// Each listener gets every answer, or `{ error }`.
export function followSources(onChecks, onDrift) {
  const checks = repeating(
    () => state.panel !== "overview",
    async () => {
      const path = state.selected;
      const answer = await attempt("page_checks", { open_note: path });
      onChecks(answer);
      if (answer.open_note && path === boxed.path) checkBox(path, answer.open_note);
      // The graph's rings and the search's marks follow.
      if (!answer.error) update({ checks: answer.mark });
    },
  );
  // A reconciler waits for its slowest source, and must not hold up the checks.
  const drift = repeating(
    () => state.panel === "review",
    async () => onDrift(await attempt("page_drift")),
  );
  const now = () => [checks, drift].forEach((hurry) => hurry());
  watch(["panel"], () => state.panel === "review" && now());
  document.addEventListener("visibilitychange", now);
  setInterval(showAges, 1000);
}

// The open note's verdict. It is always the same element, which is kept up to date.
export function checkBox(path, check) {
  const content = JSON.stringify({ ...check, age: null });
  if (boxed.path !== path || boxed.content !== content) {
    holdingStill(box, () => fill(box, verdictBadge(check), checkEvidence(check)));
  }
  boxed = { path, content };
  setAge(box, check.age);
  return box;
}

const attempt = (verb, args) => call(verb, args).catch((error) => ({ error }));

// Gives a function that ends the pause. What is slow, or out of sight, is asked less often.
function repeating(isInSight, look) {
  let hurry = () => {};
  (async () => {
    for (;;) {
      const began = performance.now();
      if (!document.hidden) await look().catch(reportError);
      const pause = isInSight() ? Math.max(SHORTEST_PAUSE_MS, 3 * (performance.now() - began)) : Infinity;
      await new Promise((resolve) => {
        hurry = resolve;
        setTimeout(resolve, Math.min(pause, LONGEST_PAUSE_MS));
      });
    }
  })();
  return () => hurry();
}
