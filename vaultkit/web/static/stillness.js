// Changes part of a panel without moving what the person is pointing at or reading.

let pointer = null;
addEventListener("pointermove", ({ clientX, clientY, pointerType }) => {
  pointer = pointerType === "touch" ? null : [clientX, clientY];
});

// `change` alters what `part` holds. If that pushes the place in question, the panel scrolls by as much.
export function holdingStill(part, change) {
  const panel = part.closest("aside > section");
  const anchor = panel?.checkVisibility() && placeIn(panel);
  if (!anchor) return change();
  const [before, height] = [anchor.getBoundingClientRect().top, part.offsetHeight];
  change();
  // Nothing closes up beneath it, since a panel that is scrolled to its top could not follow.
  part.style.minHeight = `${Math.max(height, part.offsetHeight)}px`;
  const moved = () => (anchor.isConnected ? anchor.getBoundingClientRect().top - before : 0);
  if (Math.abs(moved()) < 1) return;
  // On a phone it is the whole page that scrolls.
  const scroller = panel.offsetHeight > innerHeight ? document.scrollingElement : panel;
  scroller.scrollBy(0, moved());
  if (moved() < 1) return;
  // Too short to scroll so far: its last element is given room.
  const last = panel.lastElementChild;
  const slack = Math.max(0, panel.getBoundingClientRect().bottom - last.getBoundingClientRect().bottom);
  last.style.marginBottom = `${slack + moved()}px`;
  scroller.scrollBy(0, moved());
}

function placeIn(panel) {
  const { left, top, width } = panel.getBoundingClientRect();
  const points = [pointer, [left + width / 2, Math.max(top, 0) + 70]].filter(Boolean);
  const found = points.map((point) => document.elementFromPoint(...point));
  const element = found.find((each) => each && each !== panel && panel.contains(each));
  // What a row or a verdict holds may be replaced, but it stays itself.
  return element?.closest(".trouble, .verdict") ?? element;
}
