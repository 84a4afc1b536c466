// The script of a plain graph.
import { App } from "./app.js";
import { listen } from "./input.js";
import { start } from "./start.js";

start((svg, profile) => listen(new App(svg, profile), svg));
