// How often --fail-over is wrong, on seeded draws from one profile.
// slow: it runs difffold 400 times.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { run, save, seeded } = require("./support");

const PAIRS = 200, SAMPLES = 10000;
// As in real profiles, a few functions are hot and there is a long tail.
const weights = Array.from({ length: 500 }, (_, rank) => 1 / (rank + 1));
const shares = weights.map((weight) => weight / weights.reduce((a, b) => a + b));

function draw(random, from) {
  let sum = 0;
  const limits = from.map((share) => (sum += share)), counts = from.map(() => 0);
  for (let i = 0; i < SAMPLES; i++) {
    const point = random() * sum;
    counts[limits.findIndex((limit) => point < limit)]++;
  }
  return counts.map((count, rank) => (count ? `main;f${rank} ${count * 250000}\n` : "")).join("");
}

function tripRate(seed, change) {
  const random = seeded(seed);
  let trips = 0;
  for (let pair = 0; pair < PAIRS; pair++) {
    const { status } = run("difffold", ["--fail-over", "0", save("before", draw(random, shares)), "-"], draw(random, change(pair)));
    assert.ok(status === 0 || status === 1);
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
