// The script of a graph with a timeline.
import { App } from "../app.js";
import { start } from "../start.js";
import { Cells } from "./cells.js";
import { TimelinePanel } from "./panel.js";
import { narrow } from "./selection.js";

start((svg, profile, parts) => {
  const cells = new Cells(parts.timeline ?? "", profile.info);
  return new App(svg, { ...profile, narrow: (state, missing) => narrow(profile, cells, state, missing) }, (app) => new TimelinePanel(app, cells, profile));
});
