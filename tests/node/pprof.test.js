// pprof as producers other than Go write it.
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { run, save } = require("./support");
const { elf, join } = require("./writers");

function varint(value) {
  const bytes = [];
  for (value = BigInt.asUintN(64, BigInt(value)); value > 127n; value >>= 7n) bytes.push(Number(value & 127n) | 128);
  return Buffer.from([...bytes, Number(value)]);
}
const number = (field, value) => join(varint(field << 3), varint(value));
const bytes = (field, ...parts) => join(varint((field << 3) | 2), varint(join(parts).length), parts);
const numbers = (...values) => values.map((value, i) => number(i + 1, value));

const library = save("lib.so", elf([{ name: "resolved", start: 0x100, size: 0x10 }]));
const BIG = 2n ** 60n;
const profile = (...samples) => join(
  ["", "wall", "microseconds", "exceptions", "count", "Shop.Cart.Total(int)", library].map((text) => bytes(6, Buffer.from(text))),
  bytes(1, numbers(1, 2)), bytes(1, numbers(3, 4)), number(14, 1), bytes(3, numbers(9, 0x5000, 0x6000, 0, 6)), bytes(5, numbers(BIG, 5)),
  bytes(4, numbers(BIG), bytes(4, numbers(BIG))), bytes(4, numbers(2, 9, 0x5104)), bytes(4, numbers(3, 9, 0x5900)), samples);

test("pprof: sparse ids, unpacked numbers, a default type, and addresses without symbols", () => {
  const input = profile(bytes(2, number(1, 3), bytes(1, varint(2), varint(BIG)), number(2, 70), number(2, 1)));
  assert.deepEqual(run("stackfold", ["--header"], input).lines, ["# flamekit event=wall unit=us total=70", "Shop.Cart.Total;resolved;[lib.so] 70"]);
  assert.deepEqual(run("stackfold", ["--event", "exceptions"], input).lines, ["Shop.Cart.Total;resolved;[lib.so] 1"]);
});

test("pprof: negative values and an oversized message are named", () => {
  const done = run("stackfold", [], profile([5, -5].map((value) => bytes(2, number(1, 2), number(2, value), number(2, 0)))));
  assert.deepEqual(done.lines, ["resolved 5"]);
  assert.match(done.err, /warning: .*1 negative value/);
  assert.match(run("stackfold", [], join(profile(), varint(0x32), varint(3 * 2 ** 30))).err, /limit of 2 GiB/);
});
