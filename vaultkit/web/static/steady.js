// Changing what a panel holds without moving what the person is reading or pointing at.

const BLOCKS = "p, li, tr, div, dd, pre";
// What each node was as it was made, before a picture was loaded into it or a fold was opened.
const made = new WeakMap();

// Nodes that are the same as before stay, and with them a selection, a fold or a table's own scrolling.
export function renew(scroller, fresh) {
  remember(fresh);
  const anchors = anchorsIn(scroller).map((element) => [element, element.getBoundingClientRect().top]);
  patch(scroller, fresh);
  const [anchor, top] = anchors.find(([element]) => element.isConnected) ?? [];
  if (anchor) scroller.scrollTop += anchor.getBoundingClientRect().top - top;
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

// Best first: what is pointed at, then what is in view from the top down.
function anchorsIn(scroller) {
  const isLeaf = (element) => !element.querySelector(BLOCKS);
  const pointed = [...scroller.querySelectorAll(":hover")].filter(isLeaf);
  if (!scroller.scrollTop) return pointed;
  const { top, bottom } = scroller.getBoundingClientRect();
  const inView = (element) => {
    const box = element.getBoundingClientRect();
    return box.bottom > top && box.top < bottom;
  };
  const leaves = (element) =>
    [...element.children].filter(inView).flatMap((child) => (isLeaf(child) ? child : leaves(child)));
  return [...pointed, ...leaves(scroller)];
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
