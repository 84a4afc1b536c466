// Starts the viewer of a flame chart.
import { start } from "../start.js";
import { App } from "./app.js";
import { listen } from "./input.js";
import { readLanes } from "./lanes.js";

start(async (svg, { info, tree }, parts) => listen(new App(svg, info, await readLanes(tree, parts.lanes ?? "")), svg));
