// Changing what a panel holds without moving what the person is reading or pointing at.

const BLOCKS = "p, li, tr, div, dd, pre";
// What these hold may be replaced, but they stay themselves.
const REFILLED = ".trouble, .verdict";
// What each node was as it was made, before a picture was loaded into it or a fold was opened.
const made = new WeakMap();

// Nodes that are the same as before stay, and with them a selection, a fold or a table's own scrolling.
export function renew(panel, fresh) {
  remember(fresh);
  keepingPlace(panel, () => patch(panel, fresh));
}

// For a part of a panel that `change` alters by itself.
export function holdingStill(part, change) {
  const panel = part.closest("aside > section");
  if (!panel?.checkVisibility()) return change();
  const height = part.offsetHeight;
  const moved = keepingPlace(panel, () => {
    change();
    // Nothing closes up beneath it, since a panel that is scrolled to its top could not follow.
    part.style.minHeight = `${Math.max(height, part.offsetHeight)}px`;
  });
  if (moved() < 1) return;
  // Too short to scroll so far: its last element is given room.
  const last = panel.lastElementChild;
  const slack = Math.max(0, panel.getBoundingClientRect().bottom - last.getBoundingClientRect().bottom);
  last.style.marginBottom = `${slack + moved()}px`;
  scrollerOf(panel).scrollBy(0, moved());
}

// A place is a block and a distance, since pictures above it may load later.
export function placeIn(scroller) {
  const edge = scroller.getBoundingClientRect().top;
  const all = blocks(scroller);
  const block = all.findIndex((element) => element.getBoundingClientRect().bottom > edge);
  return block < 0 ? null : { block, offset: all[block].getBoundingClientRect().top - edge };
}

export function returnTo(scroller, { block, offset }) {
  const top = blocks(scroller)[block]?.getBoundingClientRect().top;
  if (top !== undefined) scroller.scrollTop += top - scroller.getBoundingClientRect().top - offset;
}

const blocks = (scroller) => [...scroller.querySelectorAll(":scope > :not(article), :scope > article > *")];

// On a phone it is the whole page that scrolls.
const scrollerOf = (panel) => (panel.offsetHeight > innerHeight ? document.scrollingElement : panel);

// Makes the change and scrolls by as much as it moved the person's place. Its result measures what is left.
function keepingPlace(panel, change) {
  const anchors = anchorsIn(panel).map((element) => [element, element.getBoundingClientRect().top]);
  change();
  const [anchor, top] = anchors.find(([element]) => element.checkVisibility()) ?? [];
  const moved = () => (anchor ? anchor.getBoundingClientRect().top - top : 0);
  if (moved()) scrollerOf(panel).scrollBy(0, moved());
  return moved;
}

// Best first: what is pointed at, then what is in view from the top down.
function anchorsIn(panel) {
  const { top, bottom } = panel.getBoundingClientRect();
  const inView = (element) => {
    const box = element.getBoundingClientRect();
    const isWithin = box.bottom > Math.max(top, 0) && box.top < Math.min(bottom, innerHeight);
    return isWithin && getComputedStyle(element).position !== "sticky";
  };
  const isLeaf = (element) => element.matches(REFILLED) || !element.querySelector(BLOCKS);
  const leaves = (element) =>
    [...element.children].filter(inView).flatMap((child) => (isLeaf(child) ? child : leaves(child)));
  const shown = leaves(panel);
  const isPointed = (element) => element.matches(":hover");
  // At its top, a panel shows what arrives there, unless the pointer is on it, if only between two blocks.
  const others = scrollerOf(panel).scrollTop ? shown : [...panel.children].filter(isPointed).filter(inView);
  return [...shown.filter(isPointed), ...others];
}

function remember(node) {
  const markup = (each) => each.outerHTML ?? `text ${each.nodeValue}`;
  made.set(node, { whole: markup(node), shell: markup(node.cloneNode(false)) });
  node.childNodes.forEach(remember);
}

function patch(parent, fresh) {
  const grouped = (nodes) => Map.groupBy(nodes, (node) => made.get(node)?.whole);
  const before = grouped(parent.childNodes);
  const kept = new Map();
  for (const [markup, nodes] of grouped(fresh.childNodes)) {
    const twins = before.get(markup);
    if (twins?.length === nodes.length) nodes.forEach((node, at) => kept.set(node, twins[at]));
  }
  const staying = new Set(kept.values());
  let cursor = parent.firstChild;
  const dropCursor = () => {
    const next = cursor.nextSibling;
    cursor.remove();
    cursor = next;
  };
  for (const node of [...fresh.childNodes]) {
    let next = kept.get(node) ?? node;
    if (next !== node) {
      while (cursor && !staying.has(cursor)) dropCursor();
    } else if (cursor && !staying.has(cursor) && isRewritten(cursor, node)) {
      made.set(cursor, made.get(node));
      patch(cursor, node);
      next = cursor;
    }
    if (next === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(next, cursor);
  }
  while (cursor) dropCursor();
}

// Only what holds blocks is mended. A block that differs is replaced, since it may now hold another's text.
function isRewritten(old, node) {
  const [was, is] = [made.get(old), made.get(node)];
  return was?.whole === is.whole || (was?.shell === is.shell && Boolean(node.querySelector?.(BLOCKS)));
}
