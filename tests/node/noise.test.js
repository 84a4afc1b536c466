// How often --fail-over and --fail-total are wrong, on seeded draws from one profile.
// slow: it runs difffold over 500 times.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { run, save, seeded } = require("./support");

const PAIRS = 200, SAMPLES = 10000;
// As in real profiles, a few functions are hot and there is a long tail.
const weights = Array.from({ length: 500 }, (_, rank) => 1 / (rank + 1));
const shares = weights.map((weight) => weight / weights.reduce((a, b) => a + b));

function draw(random, from, samples = SAMPLES) {
  let sum = 0;
  const limits = from.map((share) => (sum += share)), counts = from.map(() => 0);
  for (let i = 0; i < samples; i++) {
    const point = random() * sum;
    counts[limits.findIndex((limit) => point < limit)]++;
  }
  return counts.map((count, rank) => (count ? `main;f${rank} ${count * 250000}\n` : "")).join("");
}

function tripRate(seed, change) {
  const random = seeded(seed);
  let trips = 0;
  for (let pair = 0; pair < PAIRS; pair++) {
    const { status, out } = run("difffold", ["--fail-over", "0", save("before", draw(random, shares)), "-"], draw(random, change(pair)));
    assert.ok(status === 0 || status === 1);
    assert.match(out, status ? /regressed/ : /Passed/);
    trips += status;
  }
  return trips / PAIRS;
}

test("--fail-over 0 trips on at most 5% of unchanged pairs", () => {
  assert.ok(tripRate(1, () => shares) <= 0.05);
});

test("--fail-over 0 trips on at least 95% of 4-point regressions", () => {
  const slowed = (target) => shares.map((share, rank) => (rank === target ? share + 0.04 : share * (1 - 0.04 / (1 - shares[target]))));
  assert.ok(tripRate(2, (pair) => slowed(pair % 20)) >= 0.95);
});

/** A recording whose number of samples is itself a Poisson draw around MEAN. */
function recording(random, from, mean) {
  let samples = 0;
  for (let time = 0; (time -= Math.log(1 - random())) < mean; ) samples++;
  return `# flamekit event=cpu-clock unit=ns samples=${samples} total=${samples * 250000}\n${draw(random, from, samples)}`;
}

/** Those among 40 pairs that fail. In pair N, function N % 20 adds GROWTH to the total. */
function failures(seed, percent, growth) {
  const random = seeded(seed);
  return Array.from({ length: 40 }, (_, pair) => {
    const slowed = shares.map((share, rank) => share + (rank === pair % 20 ? growth : 0));
    const before = save("before", recording(random, shares, SAMPLES));
    const { status, out } = run("difffold", ["--fail-total", percent, "--to", "json", before, "-"], recording(random, slowed, SAMPLES * (1 + growth)));
    assert.ok(status === 0 || status === 1);
    return { status, named: JSON.parse(out).functions[0].path === `main;f${pair % 20}` };
  }).filter(({ status }) => status);
}

test("--fail-total 5, and even 0, trips on at most 1 of 40 unchanged pairs", () => {
  assert.ok(failures(3, "5", 0).length <= 1);
  assert.ok(failures(4, "0", 0).length <= 1);
});

test("--fail-total 5 trips on at least 39 of 40 pairs that are 15% slower, and names the function", () => {
  assert.ok(failures(5, "5", 0.15).filter(({ named }) => named).length >= 39);
});
