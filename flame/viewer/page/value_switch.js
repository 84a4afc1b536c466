// The buttons and keys that go between a graph's values.
import { html } from "./dom.js";

export class ValueSwitch {
  /**
   * @param {import("../app.js").App} app
   * @param {import("../data/unpack.js").Value[]} values
   */
  constructor(app, values) {
    this.app = app;
    this.names = values.filter((value) => value.after).map((value) => value.valueName);
    this.buttons = values.map(({ valueName, after }) => html("button", {
      title: after ? "Show this value (e)" : "This value is zero everywhere",
      disabled: !after,
      onclick: () => app.change({ value: valueName }),
      // The keys must keep working after a click.
      onmousedown: (event) => event.preventDefault(),
    }, valueName));
    this.element = html("div", { className: "bar values", role: "group", ariaLabel: "Value" }, "Value:", ...this.buttons);
    /** @type {import("../commands.js").Command[]} */
    this.commands = [
      { key: "e", help: "Next value, with the same zoom and search", run: () => this.step(1) },
      { key: "E", help: "Previous value", run: () => this.step(-1) },
    ];
  }

  /** @param {number} count */
  step(count) {
    const { app, names } = this;
    app.change({ value: names.at((names.indexOf(app.view.state.value) + count) % names.length) });
  }

  render() {
    const { info } = this.app.view;
    for (const button of this.buttons) button.ariaPressed = String(button.textContent === info.valueName);
  }
}
