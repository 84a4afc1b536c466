// Puts a viewer in the place of the picture as written.
import { unpack } from "./data/unpack.js";
import { html } from "./page/dom.js";

/** The picture as written is as tall as its stacks. A box that takes its size from the graph needs room for the controls instead. */
const EMBEDDED_HEIGHT = { least: 360, most: 800, controls: 90 };

/** @param {(svg: SVGSVGElement, profile: import("./data/unpack.js").Profile, parts: DOMStringMap) => void | Promise<void>} show */
export async function start(show) {
  const script = /** @type {SVGScriptElement} */ (document.currentScript);
  const svg = /** @type {SVGSVGElement} */ (script.ownerSVGElement);
  const viewBox = svg.getAttribute("viewBox") ?? "";
  const height = svg.getAttribute("height") ?? "";
  const picture = /** @type {Element} */ (script.parentNode);
  picture.remove();
  svg.classList.add("live");
  svg.removeAttribute("viewBox");
  const { least, most, controls } = EMBEDDED_HEIGHT;
  svg.setAttribute("height", String(Math.min(Math.max(Number(height) + controls, least), most)));
  // A phone would lay the page out for a desktop, and shrink it.
  if (svg.parentNode === document) svg.append(html("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }));
  try {
    const profile = await unpack(script.dataset);
    if (document.readyState === "loading") await new Promise((done) => document.addEventListener("DOMContentLoaded", done));
    if (svg.parentNode === document) svg.prepend(Object.assign(document.createElementNS(svg.namespaceURI, "title"), { textContent: profile.info.title }));
    await show(svg, profile, script.dataset);
    svg.classList.add("ready");
  } catch (error) {
    // In a browser that lacks something, the picture as written is still there.
    for (const added of svg.querySelectorAll(":scope > :is(foreignObject, title, meta)")) added.remove();
    svg.append(picture);
    svg.classList.remove("live");
    svg.setAttribute("viewBox", viewBox);
    svg.setAttribute("height", height);
    throw error;
  }
}
