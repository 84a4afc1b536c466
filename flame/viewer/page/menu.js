// The context menu of the selected frame.
import { html } from "./dom.js";

/** @typedef {import("../app.js").App} App */

/** @param {import("../data/name.js").Name} name */
export function followLink({ link, markup }) {
  if (link) open(link, markup?.getAttribute("target") ?? "_top");
}

/** @param {App} app */
export function closeMenu({ page, stage }) {
  if (page.menu.hidden) return;
  page.menu.hidden = true;
  stage.scroller.focus();
}

/**
 * @param {App} app
 * @param {unknown} frame Of the stage.
 * @param {MouseEvent} event
 */
export function openMenu(app, frame, event) {
  if (!frame) return;
  event.preventDefault();
  app.select(frame);
  const { menu } = app.page, { name } = app.stage, { clientX: x, clientY: y } = event;
  const item = (/** @type {string} */ label, /** @type {string} */ key, /** @type {() => void} */ run) =>
    html("button", { role: "menuitem", onclick: () => { closeMenu(app); run(); } }, label, html("kbd", {}, key));
  const commands = app.commands.filter((command) => command.menu && (!command.enabled || command.enabled(app)));
  const items = commands.map((command) => item(command.menu ?? "", command.key, () => command.run(app)));
  if (name?.link) items.push(item("Open the link", "", () => followLink(name)));
  menu.replaceChildren(...items);
  menu.hidden = false;
  const page = /** @type {Element} */ (menu.parentNode).getBoundingClientRect();
  menu.style.left = `${Math.max(Math.min(x - page.left, page.width - menu.offsetWidth), 0)}px`;
  menu.style.top = `${Math.max(Math.min(y - page.top, page.height - menu.offsetHeight), 0)}px`;
  items[0].focus();
  menu.onkeydown = (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) items.at((items.findIndex((button) => button === event.target) + step) % items.length)?.focus();
    else if (event.key !== "Enter" && event.key !== " ") closeMenu(app);
    if (!step && event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
  };
}
