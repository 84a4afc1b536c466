// How often a comparison of folders of runs is wrong, on seeded runs of a program whose truth is known.
// slow: it runs difffold over 1,000 times.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { run, save, seeded } = require("./support");

const PERIOD = 250000, SAMPLES = 2000;
// The second function has a tenth of the total, and there is a long tail.
const tail = Array.from({ length: 40 }, (_, rank) => 1 / (rank + 2));
const shares = [0.3, 0.1, ...tail.map((weight) => (0.6 * weight) / tail.reduce((a, b) => a + b))];

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());

/** The machine's speed varies by 10% from run to run, each function by 2% more, and samples fall at random. */
function recording(random, factors, wildness) {
  const speed = wildness * Math.exp(0.1 * normal(random));
  const counts = shares.map((share, id) => {
    const mean = SAMPLES * share * (factors[id] ?? 1) * speed * Math.exp(0.02 * normal(random));
    return Math.max(0, Math.round(mean + Math.sqrt(mean) * normal(random)));
  });
  const samples = counts.reduce((a, b) => a + b);
  const stacks = counts.map((count, id) => (count ? `app;main;part${id % 4};f${id} ${count * PERIOD}\n` : ""));
  return `# flamekit event=cpu-clock unit=ns samples=${samples} total=${samples * PERIOD}\n${stacks.join("")}`;
}

/** The reports on COUNT comparisons. FACTORS slow functions in AFTER, and WILD slows the first run of a side. */
function compare(seed, count, { runs = 5, factors = [], wild = {} } = {}) {
  const random = seeded(seed);
  return Array.from({ length: count }, () => {
    for (const side of ["before", "after"])
      for (let i = 0; i < runs; i++) save(`${side}${runs}/${i}`, recording(random, side === "after" ? factors : [], i ? 1 : wild[side] ?? 1));
    const { status, out } = run("difffold", ["--fail-total", "5", "--to", "json", `before${runs}`, `after${runs}`]);
    const report = JSON.parse(out);
    assert.equal(status, report.verdict === "slower" ? 1 : 0);
    return { ...report, changed: report.functions.filter((row) => row.status.includes("changed")).map((row) => row.name) };
  });
}

function within(t, reports, predicate, least, most) {
  const count = reports.filter(predicate).length;
  t.diagnostic(`${count} of ${reports.length}: ${predicate}`);
  assert.ok(count >= least && count <= most, `${count} of ${reports.length}`);
}

for (const runs of [3, 5, 20])
  test(`with ${runs} runs a side, 95% intervals cover the truth about that often`, (t) => {
    const reports = compare(runs, 200, { runs, factors: [1, 2] });
    within(t, reports, (report) => report.change_low_percent <= 10 && 10 <= report.change_high_percent, 182, 198);
    // The baseline's runs have their own mean speed, at which the change is told.
    const holdsTruth = (row, report) => Math.abs(row.self_against_rest - (row.name === "f1" ? report.before / 10 : 0)) <= row.self_margin;
    within(t, reports, (report) => report.functions.every((row) => row.self_margin === null || holdsTruth(row, report)), 180, 200);
  });

test("unchanged programs seldom fail, and seldom have a function named", (t) => {
  const reports = compare(1, 200);
  within(t, reports, (report) => report.failed, 0, 4);
  within(t, reports, (report) => report.changed.length, 0, 14);
});

test("a total that is 35% larger fails, with the culprit first, and a wild run does not save it", (t) => {
  const isCaught = (report) => report.failed && report.functions[0].name === "f1";
  within(t, compare(2, 100, { factors: [1, 4.5] }), isCaught, 95, 100);
  within(t, compare(3, 50, { factors: [1, 4.5], wild: { before: 3 } }), isCaught, 45, 50);
});

test("a wild run does not fail an unchanged program", (t) => {
  within(t, compare(4, 50, { wild: { after: 3 } }), (report) => report.failed, 0, 1);
});

test("a tenth of the total that grew by half is named, though the totals are too noisy", (t) => {
  within(t, compare(6, 100, { factors: [1, 1.5] }), (report) => report.changed[0] === "f1", 90, 100);
});
