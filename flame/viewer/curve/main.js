// The script of a graph with the curve of a heap.
import { App } from "../app.js";
import { listen } from "../input.js";
import { start } from "../start.js";
import { TimelinePanel } from "../timeline/panel.js";
import { CurvePlot } from "./plot.js";
import { Points } from "./points.js";

start((svg, profile, parts) => {
  // A drag with Shift would otherwise pan the whole image.
  svg.setAttribute("zoomAndPan", "disable");
  // What was freed needs a width, and a change a colour in the function that allocated.
  Object.assign(profile.info, { diffWidth: "both", diffBy: "total" });
  const points = new Points(parts.timeline ?? "", profile);
  const app = new App(svg, { ...profile, narrow: (state, missing) => points.narrow(state, missing) }, (owner) => {
    const panel = new TimelinePanel(owner, points.cells, profile, (canvas) => new CurvePlot(canvas, points));
    panel.cursor = points.curve.shown;
    return panel;
  });
  listen(app, svg);
});
