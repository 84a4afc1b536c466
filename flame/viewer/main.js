// The script of a plain graph.
import { App } from "./app.js";
import { listen } from "./input.js";
import { ValueSwitch } from "./page/value_switch.js";
import { start } from "./start.js";

start((svg, profile) => {
  const { values } = profile.info;
  listen(new App(svg, profile, values && ((app) => new ValueSwitch(app, values))), svg);
});
