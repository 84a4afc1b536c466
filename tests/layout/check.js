// Refuses an include that goes up or round, a folder that the table lacks, and a folder of too many modules.
// usage: node tests/layout/check.js TABLE, in the folder that the table's paths start from.
const fs = require("node:fs");
const path = require("node:path");

const MOST_MODULES = 16;
const LOADER = "collapse/load";
// Readers record addresses, and the pass that follows them looks those up.
const READERS = "collapse/readers/";
const LOOK_UP = ["resolve", "frame_finder", "given"].map((name) => `collapse/locations/${name}.h`);
const tablePath = process.argv[2];
const table = fs.readFileSync(tablePath, "utf8").split("\n").filter((line) => line && !line.startsWith("#"));
const problems = new Set();

const topOf = (file) => file.split("/")[0];
const moduleOf = (file) => file.replace(/\.[ch]$/, "");
const tops = [...new Set(table.map(topOf))];

function sourcesIn(folder) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? sourcesIn(file) : /\.([ch]|js)$/.test(file) ? [file] : [];
  });
}

/** The row of the table that holds the file, or -1. */
function rowOf(file) {
  const folder = path.dirname(file);
  return [folder, `${folder}/*`, `${path.dirname(folder)}/*`].map((name) => table.indexOf(name)).find((row) => row >= 0) ?? -1;
}

/** The file or folder that a * of the table stands for in this path, if there is one. */
function siblingOf(file) {
  const parent = table.find((row) => row.endsWith("/*") && file.startsWith(row.slice(0, -1)))?.slice(0, -1);
  return parent && parent + topOf(moduleOf(file).slice(parent.length));
}

/** Why one file may not include another, if it may not. */
function objection(file, included) {
  if (!sources.includes(included)) return "is not the full path of a source file";
  if (topOf(included) !== topOf(file) && path.dirname(included) === LOADER && topOf(file) !== "lib") return undefined;
  if (topOf(included) !== topOf(file) && topOf(included) !== "lib") return "belongs to another program";
  if (file.startsWith(READERS) && LOOK_UP.includes(included)) return "looks up addresses, as no reader may";
  if (siblingOf(file) && siblingOf(included) && siblingOf(file) !== siblingOf(included)) return "belongs to a sibling";
  if (rowOf(included) >= 0 && rowOf(included) < rowOf(file)) return `is higher in ${tablePath}`;
}

function includesOf(file) {
  return [...fs.readFileSync(file, "utf8").matchAll(/^\s*#\s*include\s*(["<])(.*?)[">]/gm)]
    .filter(([, quote, name]) => quote === '"' || tops.includes(topOf(name)))
    .map(([, , name]) => name);
}

function checkFolders() {
  for (const folder of new Set(sources.map(path.dirname))) {
    const files = sources.filter((file) => path.dirname(file) === folder), count = new Set(files.map(moduleOf)).size;
    if (rowOf(files[0]) < 0) problems.add(`${folder}: is not in ${tablePath}; add it there`);
    if (count > MOST_MODULES) problems.add(`${folder}: holds ${count} modules, and the most is ${MOST_MODULES}; split it`);
  }
}

/** Returns the modules that each module includes, leaving out the includes that it refuses. */
function checkIncludes() {
  const uses = new Map(sources.map((file) => [moduleOf(file), new Set()]));
  for (const file of sources) {
    for (const included of includesOf(file)) {
      const reason = objection(file, included);
      if (reason) problems.add(`${file}: includes ${included}, which ${reason}`);
      else if (moduleOf(included) !== moduleOf(file)) uses.get(moduleOf(file)).add(moduleOf(included));
    }
  }
  return uses;
}

function checkCircles(uses) {
  const finished = new Set();
  function visit(module, trail) {
    if (trail.includes(module)) {
      problems.add(`a circle of includes: ${[...trail.slice(trail.indexOf(module)), module].join(" -> ")}`);
    } else if (!finished.has(module)) {
      for (const used of uses.get(module)) visit(used, [...trail, module]);
      finished.add(module);
    }
  }
  for (const module of uses.keys()) visit(module, []);
}

const sources = tops.flatMap(sourcesIn).sort();
checkFolders();
checkCircles(checkIncludes());
for (const problem of problems) console.error(problem);
process.exitCode = problems.size ? 1 : 0;
