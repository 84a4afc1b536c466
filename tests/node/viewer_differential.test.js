// slow: it drives a browser.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { settled } = require("./browser");
const { save, scratch, succeed } = require("./support");
const { viewing } = require("./viewing");

const HEADER = "# flamekit event=cpu-clock unit=samples";
const WHITE = "#ffffff";
// Hiding `wrap` joins its `scan`, which vanished, to the one that stayed.
const STACKS = [["main;load;parse", 200, 20], ["main;load;parse;parse", 90, 31], ["main;load;old", 70, 0], ["main;load;wrap;scan", 45, 0],
  ["main;load;scan", 11, 52], ["main;load;wrap", 9, 13], ["main;serve;parse", 68, 110], ["main;serve;write_[k]", 333, 171], ["main;serve;fresh", 0, 37], ["main;gone", 25, 0]];
const side = (name, column, stacks = STACKS) => save(name, `${[HEADER, ...stacks.filter((row) => row[column]).map((row) => `${row[0]} ${row[column]}`)].join("\n")}\n`);
const FILES = [side("before", 1), side("after", 2)];

/** The report has every function that changed in share or amount. */
const report = (...flags) => JSON.parse(succeed("difffold", ["--sort", "name", "--to", "json", ...flags, ...FILES]).out);
const signed = (value, decimals) => `${value > 0 ? "+" : ""}${Number(value).toFixed(decimals)}`;
const figures = (text) => text.match(/[-+]?\d+(\.\d+)?|new|gone/g).map((word) => (/\d/.test(word) ? Number(word) : word));

/** The figures may be rounded the other way. */
function assertFigures(text, expected) {
  const found = figures(text), isNear = (value, i) => value === expected[i] || Math.abs(value - expected[i]) < 0.011;
  assert.ok(found.length === expected.length && found.every(isNear), `${text} is not ${expected}`);
}

async function link(graph, state) {
  await graph.page.evaluate((fragment) => (location.hash = fragment), String(new URLSearchParams(state)));
  await graph.page.evaluate(settled);
}

async function checkTable(graph, functions, kind, scale) {
  const rows = await graph.rows();
  assert.equal(rows.length, functions.length);
  for (const row of functions) {
    const name = ` ${row.name}${row.space === "k" ? " [k]" : ""}`, before = row[`${kind}_before`] * scale, after = row[`${kind}_after`];
    const ratio = { new: ["new"], vanished: ["gone"] }[row.status] ?? (before ? [after / before] : []);
    assertFigures(rows.find((text) => text.endsWith(name)).slice(0, -name.length),
      [row[`${kind}_before_percent`], before, row[`${kind}_after_percent`], after, after - before, row[`${kind}_change`], ...ratio]);
  }
}

const VIEWS = [
  { name: "whole", flags: [], vanished: 140 },
  { name: "zoomed", zoom: "load", flags: ["--focus", "^load$"], vanished: 115 },
  { name: "hidden", hide: "wrap", flags: ["--hide", "^wrap$"], vanished: 95 },
  { name: "zoomed and hidden", zoom: "load", hide: "wrap", flags: ["--focus", "^load$", "--hide", "^wrap$"], vanished: 70 },
];

for (const { name, zoom, hide = "", flags, vanished } of VIEWS) {
  for (const [options, drawing] of [[[], []], [["-n"], []], [[], ["--negate"]]]) {
    const lines = succeed("difffold", [...options, ...(drawing.length ? [...FILES].reverse() : FILES)]).lines;
    viewing(`a ${name} differential [${[...options, ...drawing]}] has the numbers of the report`, lines, ["--diff-width=both", ...drawing], async (graph) => {
      const whole = report(), { before, after, functions } = report(...flags), scale = options.length ? whole.after / whole.before : 1;
      await link(graph, { hide, panel: "table" });
      if (zoom) await graph.click(zoom);
      for (const kind of ["self", "total"]) {
        await checkTable(graph, functions.filter((row) => !zoom || row.name !== "main"), kind, scale);
        await graph.press("d");
      }

      const own = functions.find((row) => row.name === zoom), [selfBefore, selfAfter] = [own?.self_before ?? 0, own?.self_after ?? 0];
      const numbers = await graph.numbers(), notes = await graph.page.locator(".notes span").allTextContents();
      assertFigures(numbers.slice(0, 2).join(), [before * scale, selfBefore * scale, after, selfAfter]);
      const change = (...more) => Number(succeed("difffold", ["--sort", "name", ...more, ...FILES]).out.match(/Change: .*?([-+][\d.]+)%/)[1]);
      if (options.length) {
        assertFigures(numbers[2], [whole.functions.find((row) => row.name === (zoom ?? "main")).total_change]);
        const truth = figures(notes.find((note) => note.includes("true total")));
        assert.deepEqual([truth[1], truth[2], signed(truth[3], 1)], [whole.before, whole.after, signed(change(), 1)]);
      } else {
        assert.match(numbers[2], /% of its total before\)$/);
        assert.deepEqual([figures(numbers[2])[0], signed(figures(numbers[2])[1], 1)], [after - before, signed(change(...flags), 1)]);
      }
      if (!drawing.length) assertFigures(notes.at(-1), [vanished * scale, (100 * vanished) / before]);

      await graph.search("parse");
      const parse = functions.find((row) => row.name === "parse"), matched = await graph.text(".matched");
      assertFigures(matched.replace(/\(\d+ frames?\)$/, ""), [parse.total_before * scale, parse.total_before_percent, parse.total_after, parse.total_after_percent]);
      assert.equal(matched.split(`% of ${zoom ? "zoom" : "all"})`).length, 3);
    });
  }
}

viewing("equal totals are no sign of scaling", ["a 3.333 5", "b 6.667 5"], [], async (graph) => {
  await graph.press("t");
  assert.doesNotMatch(await graph.text(".page"), /scaled/);
  assert.deepEqual(await graph.page.locator("th").allTextContents(),
    ["Before\nshare", "Before\namount", "After\nshare", "After\namount", "Amount\nchange", "Share\nchange", "After\u00a0÷\nbefore", "Function"]);
});

/** The page and the picture as written must give each frame one colour. */
async function colorsOf(graph, names) {
  const colors = [];
  for (const name of names) {
    const written = graph.svg.match(new RegExp(`<title>${name} .*?fill="(.*?)"`))[1];
    colors.push((await graph.box(name)).color);
    assert.equal(colors.at(-1), `#${Buffer.from(written.match(/\d+/g).map(Number)).toString("hex")}`, name);
  }
  return colors;
}

const NOISY = [["luck", 400, 370], ["machine", 4000, 4400], ["planted", 400, 800], ["faster", 800, 500]];
const NOISY_FILES = [side("quiet", 1, NOISY), side("busy", 2, NOISY)];
for (const [files, drawing] of [[NOISY_FILES, []], [[...NOISY_FILES].reverse(), ["--negate"]]]) {
  viewing(`a change within the noise is neutral [${drawing}]`, succeed("difffold", files).lines, drawing, async (graph) => {
    const [luck, machine, planted, faster] = await colorsOf(graph, NOISY.map(([name]) => name));
    assert.deepEqual([luck, machine], [WHITE, WHITE]);
    assert.match(`${planted} ${faster}`, /^#ff[3-9]... #[3-a]...ff$/);
    assert.match(await graph.text(".legend"), /within noise/);
  });
}

viewing("where nothing tells the noise, every change shows", NOISY.map((row) => row.join(" ")), [], async (graph) => {
  assert.deepEqual(await colorsOf(graph, ["luck", "planted"]), ["#e0e0ff", "#ff3c3c"]);
});

function folder(name, planted, offsets) {
  fs.mkdirSync(path.join(scratch, name));
  offsets.forEach((offset, run) =>
    save(`${name}/${run}`, `# flamekit unit=bytes\none ${9000 + offset}\ntwo ${9000 - offset}\nthree ${9000 + offset / 2}\nplanted ${planted - offset / 2}\n`));
  return name;
}

viewing("runs tell the noise of what is not sampled",
  succeed("difffold", [folder("old", 9000, [-400, 0, 400]), folder("new", 14000, [-300, 100, 500, 100])]).lines, [], async (graph) => {
    assert.deepEqual((await colorsOf(graph, ["one", "two", "three", "planted"])).map((color) => color === WHITE), [true, true, true, false]);
    assert.equal(await graph.text(".notes"), "Means of 3 runs before and 4 after.");
  });
