"use strict";
/** @typedef {{ element: Element, title: string, name: string, x: number, y: number, width: number }} Frame */

const options = /** @type {SVGScriptElement} */ (document.currentScript).dataset;

/** @param {string} id */
function byId(id) {
  return /** @type {Element} */ (document.getElementById(id));
}

/** @type {Frame[]} */
const boxes = [...byId("frames").children].map((element) => {
  const title = element.children[0].textContent ?? "";
  const [x, y, width] = ["x", "y", "width"].map((key) => Number(element.children[1].getAttribute(key)));
  return { element, title, name: title.replace(/ \([^(]*\)$/, ""), x, y, width };
});
const root = boxes[0];

/** @param {Frame} frame @param {number} x @param {number} width */
function place(frame, x, width) {
  const rect = frame.element.children[1];
  rect.setAttribute("x", String(x));
  rect.setAttribute("width", String(width));
  const room = Math.floor((width - 3) / Number(options.letter));
  frame.element.children[2]?.remove();
  if (room < 3) return;
  const label = frame.element.appendChild(document.createElementNS(rect.namespaceURI, "text"));
  label.setAttribute("x", String(x + 3));
  label.setAttribute("y", String(frame.y + Number(rect.getAttribute("height")) / 2 + 4));
  label.textContent = frame.name.length <= room ? frame.name : `${frame.name.slice(0, room - 2)}..`;
}

/** @param {Frame} target */
function zoom(target) {
  const scale = root.width / target.width;
  /** @param {Frame} outer @param {Frame} inner */
  const covers = (outer, inner) => Math.abs(inner.x + inner.width / 2 - outer.x - outer.width / 2) < outer.width / 2;
  for (const frame of boxes) {
    const below = Math.abs(frame.y - root.y) < Math.abs(target.y - root.y);
    const shown = below ? covers(frame, target) : covers(target, frame);
    frame.element.classList.toggle("hidden", !shown);
    frame.element.classList.toggle("parent", below);
    if (shown && below) place(frame, root.x, root.width);
    else if (shown) place(frame, root.x + (frame.x - target.x) * scale, frame.width * scale);
  }
  byId("unzoom").textContent = target === root ? "" : "Reset Zoom";
}

function search() {
  const text = prompt("Search for a regular expression") ?? "";
  let pattern;
  try {
    pattern = new RegExp(text);
  } catch (error) {
    byId("matched").textContent = String(error);
    return;
  }
  let matched = 0;
  let end = 0;
  for (const frame of boxes.slice(1)) {
    const matches = frame.element.classList.toggle("match", text !== "" && pattern.test(frame.name));
    if (!matches || frame.x + frame.width / 2 < end) continue;
    matched += frame.width;
    end = frame.x + frame.width;
  }
  byId("matched").textContent = text && `Matched: ${((100 * matched) / root.width).toFixed(1)}%`;
}

for (const frame of boxes) {
  frame.element.addEventListener("click", () => zoom(frame));
  frame.element.addEventListener("mouseover", () => (byId("details").textContent = `${options.nametype} ${frame.title}`));
}
byId("unzoom").addEventListener("click", () => zoom(root));
byId("search").textContent = "Search";
byId("search").addEventListener("click", search);
