// What is drawn under and over the graph: the clusters' discs, rings, and as many names as fit.

import { byId } from "./dom.js";
import { LAYER_SIZES, edgeColour, hue, themeColour } from "./palette.js";
import { state } from "./state.js";
import { spoken } from "./wording.js";

const inDoubt = (note) =>
  note.under_review || note.forked || ["fails", "changed", "gone"].includes(note.grounded);

const MOST_NAMES = 90;
const MOST_EDGE_NAMES = 14;
const LONGEST_NAME = 34;
// Names appear once neighbouring notes are about this many pixels apart.
const ROOM_FOR_NAMES = 24;
const ROOM_FOR_FADED_NAMES = 60;

let byImportance = [];
let ink = {};

export function prepareOverlay({ notes, lit, focus }) {
  const importance = (note) =>
    100 * (note === focus) +
    10 * Boolean(lit?.has(note)) +
    2 * (note.type === "initiative") +
    LAYER_SIZES[note.layer];
  byImportance = notes.toSorted(
    (one, other) => importance(other) - importance(one) || other.cited - one.cited,
  );
  ink = Object.fromEntries(
    ["text", "muted", "faint", "ground", "disc", "line", "accent", "font"].map((name) => [
      name,
      themeColour(name),
    ]),
  );
}

export function drawOverlay(sigma, { focus, lit, litEdges, sketch }, hovered) {
  const size = sigma.getDimensions();
  const [under, over] = ["clusters", "labels"].map((id) => cleared(byId(id), size));
  const origin = sigma.graphToViewport({ x: 0, y: 0 });
  const scale = sigma.graphToViewport({ x: 1, y: 0 }).x - origin.x;
  const point = ({ x, y }) => ({ x: origin.x + x * scale, y: origin.y - y * scale });
  const unit = sigma.scaleSize(1);
  const spot = (note) => ({ note, ...point(note), radius: unit * LAYER_SIZES[note.layer] });
  const isInView = ({ x, y }) => x > 0 && y > 0 && x < size.width && y < size.height;
  const roomy = scale * 1.8 >= (lit ? ROOM_FOR_FADED_NAMES : ROOM_FOR_NAMES);
  const visible = byImportance
    .filter((note) => roomy || lit?.has(note) || inDoubt(note))
    .map(spot)
    .filter(isInView);
  const writer = new Writer(over, size, visible);

  for (const { disc, name, notes, isInitiative } of state.graph.clusters) {
    const [{ x, y }, radius] = [point(disc), disc.radius * scale + 2];
    under.setLineDash(isInitiative ? [] : [3, 4]);
    circle(under, x, y, radius, ink.line, 1, ink.disc);
    const font = `600 ${radius > 60 ? 14 : 11}px`;
    const title = radius > 60 ? `${name} · ${notes.length.toLocaleString()}` : name;
    writer.write(title, font, isInitiative ? ink.text : ink.muted, () => [[x, y - radius - 10]]);
  }
  for (const [colour, notes] of sketch ?? []) dots(under, colour, notes.map(spot).filter(isInView));
  for (const { note, x, y, radius } of visible) {
    if (inDoubt(note)) circle(over, x, y, radius + 3, hue("red"), 1.5);
    if (note === focus) circle(over, x, y, radius + 5.5, ink.accent, 2.5);
  }

  const name = ({ note, x, y, radius }) => {
    const step = state.chain?.steps.findIndex(({ path }) => path === note.path) ?? -1;
    const text = (step < 0 ? "" : `${step + 1}. `) + shortened(note.name);
    const colour = (lit && !lit.has(note)) || !note.valid ? ink.faint : ink.text;
    const away = radius + (note === focus ? 7 : 3);
    writer.write(text, `${note === focus ? 650 : 450} 12px`, colour, (width) => [
      [x, y + away + 9],
      [x, y - away - 9],
      [x + away + 4 + width / 2, y],
      [x - away - 4 - width / 2, y],
    ]);
  };
  const named = visible.slice(0, MOST_NAMES * 3);
  named.filter(({ note }) => lit?.has(note)).forEach(name);
  for (const { source, target, type } of litEdges
    .filter((edge) => edge.type !== "refers_to")
    .slice(0, MOST_EDGE_NAMES)) {
    const along = (share) =>
      Object.values(
        point({ x: source.x + (target.x - source.x) * share, y: source.y + (target.y - source.y) * share }),
      );
    writer.write(spoken(type), "600 10.5px", edgeColour(type), () => [0.5, 0.38, 0.62].map(along));
  }
  if (roomy) named.filter(({ note }) => !lit?.has(note)).forEach(name);
  if (hovered) tooltip(over, spot(hovered), size);
}

// Writes a text at the first of some places where it covers no note and no earlier text.
class Writer {
  constructor(context, size, spots) {
    Object.assign(this, { context, size, written: 0 });
    // Among a great many small notes no place is free, and a name may as well cover some.
    this.taken = spots.length > 250 ? [] : spots.map(({ x, y, radius }) => [x, y, radius, radius]);
  }

  write(text, font, colour, places) {
    const { context, size } = this;
    if (this.written >= MOST_NAMES) return;
    context.font = `${font} ${ink.font}`;
    const { width } = context.measureText(text);
    const [across, up] = [width / 2 + 3, 8];
    const free = places(width).find(
      ([x, y]) =>
        x > across &&
        x < size.width - across &&
        y > 0 &&
        y < size.height &&
        this.taken.every(
          (box) => Math.abs(box[0] - x) > box[2] + across || Math.abs(box[1] - y) > box[3] + up,
        ),
    );
    if (!free) return;
    this.taken.push([...free, across, up]);
    this.written++;
    Object.assign(context, { strokeStyle: ink.disc, lineWidth: 3.5, fillStyle: colour });
    context.strokeText(text, ...free);
    context.fillText(text, ...free);
  }
}

function dots(context, colour, spots) {
  context.fillStyle = colour;
  for (const { x, y, radius } of spots) {
    // So small a square passes for a circle, and costs far less.
    if (radius < 2.5) context.fillRect(x - 0.8 * radius, y - 0.8 * radius, 1.6 * radius, 1.6 * radius);
    else {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    }
  }
}

function tooltip(context, { note, x, y, radius }, size) {
  const text = `${note.name}  ·  ${note.type}`;
  context.font = `550 12px ${ink.font}`;
  const width = context.measureText(text).width + 18;
  const middle = Math.max(width / 2, Math.min(size.width - width / 2, x));
  circle(context, x, y, radius + 2.5, ink.text, 1.5);
  context.fillStyle = ink.text;
  context.beginPath();
  context.roundRect(middle - width / 2, y - radius - 32, width, 24, 6);
  context.fill();
  context.fillStyle = ink.ground;
  context.fillText(text, middle, y - radius - 20);
}

function cleared(canvas, { width, height }) {
  const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return Object.assign(context, { textAlign: "center", textBaseline: "middle", lineJoin: "round" });
}

function circle(context, x, y, radius, stroke, lineWidth, fill) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(context, { strokeStyle: stroke, lineWidth, fillStyle: fill });
  if (fill) context.fill();
  context.stroke();
}

function shortened(name) {
  const letters = [...name];
  return letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : name;
}
