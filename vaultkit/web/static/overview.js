// The first panel: the clusters, the chains, and the latest changes by the time of "known at".

import { call, coalesced } from "./api.js";
import { byId, el, fill, noteLink } from "./dom.js";
import { noteColour } from "./palette.js";
import { replay } from "./replay.js";
import { flyTo } from "./stage.js";
import { state, watch } from "./state.js";
import { eventRow } from "./timeline.js";

const MOST_CLUSTERS = 12;
const MOST_CHAINS = 20;
const MOST_EVENTS = 10;

export function startOverview() {
  watch(["graph", "panel", "dark"], () => state.graph && state.panel === "overview" && show());
}

const show = coalesced(async () => {
  const { items: events } = await call("audit", { when: state.when?.commit, limit: MOST_EVENTS });
  const { clusters, items, byPath } = state.graph;
  const largest = clusters.toSorted(
    (one, other) => other.isInitiative - one.isInitiative || other.notes.length - one.notes.length,
  );
  const [first, rest] = [largest.slice(0, MOST_CLUSTERS), largest.slice(MOST_CLUSTERS)];
  const chains = items.filter(({ type }) => type === "chain").slice(0, MOST_CHAINS);
  const title = ({ subject, paths, files }) =>
    files === 1 && byPath.has(paths[0]) ? noteLink(paths[0], subject) : subject;
  const isUnfolded = byId("overview").querySelector("details")?.open;
  fill(
    byId("overview"),
    el("h3", {}, "Initiatives and folders"),
    first.map(clusterRow),
    rest.length &&
      el(
        "details",
        { open: isUnfolded ? "" : undefined },
        el("summary", {}, `${rest.length} more`),
        rest.map(clusterRow),
      ),
    chains.length && el("h3", {}, "Chains"),
    chains.map((chain) =>
      el(
        "div.row",
        {},
        noteLink(chain.path, chain.name),
        el("button", { onclick: () => replay(chain) }, "Replay"),
      ),
    ),
    el("h3", {}, "Latest changes"),
    el(
      "ol.events",
      {},
      events.map((event) => eventRow(event, title(event))),
    ),
  );
});

function clusterRow({ name, notes, disc, isInitiative }) {
  const shares = [...Map.groupBy(notes, ({ type }) => type)].sort(([one], [other]) =>
    one.localeCompare(other),
  );
  return el(
    "button.cluster",
    { onclick: () => flyTo(disc), title: `Zoom to ${name}` },
    el(isInitiative ? "b" : "span", {}, name),
    el(
      "span.shares",
      {},
      shares.map(([type, some]) => el("i", { style: { flex: some.length, background: noteColour(type) } })),
    ),
    el("small", {}, notes.length.toLocaleString()),
  );
}
