// The HTML that the server makes of a note, and what it leaves to the page: pictures, styles and footnotes.

import { call } from "./api.js";
import { el } from "./dom.js";
import { state } from "./state.js";

const MOST_KEPT = 60;
// Of a note's own styles, those that can neither fetch anything nor leave their place.
const LOOKS =
  /^(color|background-color|display|(min-|max-)?(width|height)|(row|column)-gap|vertical-align|(font|text|padding|margin|flex|align|justify|border-(top|right|bottom|left))-[a-z-]+)$/;

const pictures = new Map(); // by path, the last one loaded
const dressed = new WeakSet();

// The only markup that the page takes from outside. The server has cleaned it.
export function rendered(tag, html) {
  return Object.assign(el(tag, { dir: "auto" }), { innerHTML: html });
}

export function startArticles(panel) {
  const nearby = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        nearby.unobserve(target);
        load(target);
      }
    },
    { root: panel, rootMargin: "100% 0px" },
  );
  panel.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#fn"]');
    if (!link) return;
    event.preventDefault();
    reveal(document.getElementById(link.hash.slice(1)), "center");
  });
  // To be called when the panel has new content.
  return () => {
    for (const element of panel.querySelectorAll("[data-style], img[data-file]")) {
      if (dressed.has(element)) continue;
      dressed.add(element);
      if (element.dataset.style) style(element);
      if (!element.dataset.file) continue;
      // The picture as it was holds the place until the new one is here.
      const last = pictures.get(element.dataset.file);
      if (last) element.src = last.source;
      if (!last) nearby.observe(element);
      else if (last.revision !== element.dataset.revision) load(element);
    }
  };
}

export function reveal(element, block = "start") {
  if (!element) return;
  for (let fold = element; (fold = fold.parentElement.closest("details"));) fold.open = true;
  element.scrollIntoView({ block });
  element.animate({ backgroundColor: ["#ffd00055", "#ffd00000"] }, 1800);
}

function style(element) {
  const written = el("span").style;
  written.cssText = element.dataset.style;
  for (const name of written)
    if (LOOKS.test(name)) element.style.setProperty(name, written.getPropertyValue(name));
}

// An image cannot send the token, so its bytes come through a call.
async function load(image) {
  const { file: path, revision } = image.dataset;
  try {
    const { media_type: mediaType, data } = await call("page_picture", { path, when: state.when?.commit });
    if (!image.isConnected) return;
    image.src = `data:${mediaType};base64,${data}`;
    pictures.delete(path);
    pictures.set(path, { revision, source: image.src });
    if (pictures.size > MOST_KEPT) pictures.delete(pictures.keys().next().value);
  } catch (error) {
    image.removeAttribute("src");
    image.alt = error.message;
  }
}
