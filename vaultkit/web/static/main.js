// Starts the parts of the page, and keeps them in step with the vault.

import { startAddress } from "./address.js";
import { call, coalesced } from "./api.js";
import { place } from "./atlas.js";
import { byId, toast } from "./dom.js";
import { startKeys } from "./keys.js";
import { startLegend } from "./legend.js";
import { startNote } from "./note.js";
import { startOverview } from "./overview.js";
import { setTheme } from "./palette.js";
import { startReplay } from "./replay.js";
import { startReview } from "./review.js";
import { joined } from "./scene.js";
import { startSearch } from "./search.js";
import { startSliders } from "./sliders.js";
import { startStage } from "./stage.js";
import { PANELS, TIME_KEYS, state, times, update, watch } from "./state.js";

const LOOK_MS = 1000;

const loadGraph = coalesced(async () => {
  const graph = await call("graph", times());
  // The first layout makes room for the notes that are true at other times too.
  if (!state.graph && graph.not_valid) await place(await call("graph", { valid_at: "any" }));
  update({ graph: joined(await place(graph)) });
});
let graphLoading;

const look = coalesced(async () => {
  try {
    const vault = await call("page_state", { seen: state.vault?.mark });
    if (vault.mark !== state.vault?.mark) update({ vault });
    showConnection("live");
  } catch (error) {
    showConnection("not connected", error.message);
    if (!state.graph) byId("stage-message").textContent = error.message;
  }
});

function showConnection(text, reason = "Following the vault") {
  if (byId("live").textContent === text) return;
  Object.assign(byId("live"), {
    textContent: text,
    title: reason,
    className: text === "live" ? "on" : "off",
  });
  if (text !== "live" && state.graph) toast(reason);
}

function showPanel() {
  document.body.dataset.panel = state.panel;
  for (const panel of PANELS) {
    byId(panel).hidden = panel !== state.panel;
    byId(`${panel}-tab`).setAttribute("aria-current", panel === state.panel);
  }
}

addEventListener("unhandledrejection", ({ reason }) => toast(reason.message));

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.onchange = () => setTheme(prefersDark.matches);
prefersDark.onchange();

for (const panel of PANELS) byId(`${panel}-tab`).onclick = () => update({ panel });
watch(["panel"], showPanel);
watch(TIME_KEYS, () => (graphLoading = loadGraph()));
watch(["vault"], () => {
  byId("vault-name").textContent = state.vault.name;
  document.title = `${state.vault.name} · vaultkit`;
});
showPanel();
startStage();
startLegend();
startSliders(() => graphLoading);
startSearch();
startReplay();
startOverview();
startNote();
startReview(look, () => graphLoading);
startKeys();

await look();
await startAddress();
setInterval(() => document.hidden || look(), LOOK_MS);
