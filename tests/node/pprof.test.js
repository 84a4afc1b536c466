// pprof as producers other than Go write it.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { run, save, scratch, succeed } = require("./support");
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

test("pprof: a diff has an event for each sign, and no default", () => {
  const input = profile([[2, 5], [3, -7]].map(([location, value]) => bytes(2, number(1, location), number(2, value), number(2, 1))));
  for (const program of ["stackfold", "flame", "foldtop"]) {
    const done = run(program, [], input);
    assert.equal(done.status, 2);
    assert.match(done.err, /a difference of two profiles.*--event wall-positive or wall-negative/);
  }
  assert.deepEqual(run("stackfold", ["--event", "wall-positive"], input).lines, ["resolved 5"]);
  assert.deepEqual(run("stackfold", ["--event", "wall-negative"], input).lines, ["[lib.so] 7"]);
  assert.deepEqual(run("stackfold", ["--strict", "--event", "exceptions"], input).lines, ["[lib.so] 1", "resolved 1"]);
  assert.match(run("stackfold", ["--event", "wall"], input).err, /the input has wall-positive, wall-negative/);
});

test("pprof: an oversized message is named", () => {
  assert.match(run("stackfold", [], join(profile(), varint(0x32), varint(3 * 2 ** 30))).err, /limit of 2 GiB/);
});

/**
 * A profile of samples, each a `stack` of locations from the root with perhaps `labels` and a `weight`.
 * A location is `outer+inlined`, or an address in the library.
 */
function made(samples, { drop = "", keep = "", types = ["samples/count"], systemName = () => "" } = {}) {
  const strings = [""];
  const string = (text) => (strings.includes(text) ? strings.indexOf(text) : strings.push(text) - 1);
  const locations = [...new Set(samples.flatMap((sample) => sample.stack))];
  const functions = [...new Set(locations.flatMap((location) => (typeof location === "string" ? location.split("+") : [])))];
  const lines = (location) => location.split("+").reverse().map((name) => bytes(4, numbers(functions.indexOf(name) + 1)));
  const label = ([key, value, unit = ""]) =>
    bytes(3, typeof value === "string" ? numbers(string(key), string(value)) : numbers(string(key), 0, value, string(unit)));
  const fields = [
    types.map((type) => bytes(1, numbers(...type.split("/").map(string)))), number(7, string(drop)), number(8, string(keep)),
    bytes(3, numbers(1, 0x5000, 0x6000, 0, string(library))),
    functions.map((name, i) => bytes(5, numbers(i + 1, string(name), string(systemName(name))))),
    locations.map((location, i) => bytes(4, numbers(i + 1, 1), typeof location === "string" ? lines(location) : number(3, location))),
    samples.map(({ stack, labels = [], weight }, i) =>
      bytes(2, stack.map((location) => number(1, locations.indexOf(location) + 1)).reverse(), [weight ?? i + 1].flat().map((value) => number(2, value)), labels.map(label))),
  ];
  return join(fields, strings.map((text) => bytes(6, Buffer.from(text))));
}

const LABELLED = made([
  { stack: ["a"], labels: [["tag", "x"], ["tag", "y;\nz"], ["size", 64, "bytes"]] },
  { stack: ["b"], labels: [["tag", "x=1"], ["size", 0, "bytes"], ["delta", -5]] },
  { stack: ["c"], labels: [["delta", 0], ["tag", ""]] },
]);
const labelled = (...labels) => run("stackfold", labels.flatMap((label) => ["--label", label]), LABELLED);

test("pprof: labels that repeat, that are numbers, and that are empty", () => {
  assert.deepEqual(labelled().lines, ["a 1", "b 2", "c 3"]);
  assert.deepEqual(labelled("tag").lines, ["c 3", "tag=x,y: z;a 1", "tag=x=1;b 2"]);
  assert.deepEqual(labelled("size", "delta", "size").lines, ["c 3", "size=0 bytes;delta=-5;b 2", "size=64 bytes;a 1"]);
  for (const label of ["tag=x", "tag=y;\nz", "size=64", "size=64 bytes", "size=64bytes"]) assert.deepEqual(labelled(label).lines, ["a 1"]);
  assert.deepEqual(labelled("tag=x", "tag=x=1").lines, ["a 1", "b 2"]);
  assert.deepEqual(labelled("tag=x", "tag=x=1", "delta=-5", "size").lines, ["size=0 bytes;b 2"]);
});

test("pprof: a label that no sample has gets those that there are", () => {
  assert.match(labelled("size=6").err, /--label size=6 matches no sample; the input has size \(64 bytes, 0 bytes\)\n.*no samples are left/);
  assert.match(labelled("tags").err, /--label tags matches no sample; the input has tag \(x, .*\), size \(.*\), delta \(-5\)\n$/);
  const many = made(Array.from({ length: 99 }, (_, i) => ({ stack: ["a"], labels: [["id", `r${i}`], [`k${i}`, "v"]] })));
  const listed = run("stackfold", ["--list"], many);
  assert.match(listed.err, /have id \(r0, r1, r2, r3, r4, r5, r6, r7, \.\.\.\), k0 \(v\), .*, k62, \.\.\.\n$/);
  assert.equal(listed.lines.length, 2);
});

test("pprof: a cut at any byte of a profile with labels and patterns is told of", () => {
  const whole = made([{ stack: ["a", "b"], labels: [["size", 64, "bytes"]] }], { drop: "b" });
  const fold = (input) => run("stackfold", ["--format", "pprof", "--strict", "--label", "size"], input);
  assert.deepEqual(fold(whole).lines, ["size=64 bytes;a 1"]);
  for (let size = 1; size < whole.length; size++) assert.equal(fold(whole.subarray(0, size)).status, 2, `cut at ${size}`);
});

/** The stacks that `go tool pprof` sees, as folded lines. */
function goStacks(input) {
  const sums = new Map();
  for (const trace of succeed("go", ["tool", "pprof", "-traces", save("judged.pb", input)]).out.split(/^-+\+-+\n/m).slice(1, -1)) {
    const rows = trace.split("\n").slice(0, -1);
    const stack = rows.map((row) => row.slice(13).replace(/ \(inline\)$/, "")).reverse().join(";");
    sums.set(stack, (sums.get(stack) ?? 0) + parseInt(rows[0], 10));
  }
  return [...sums].map(([stack, sum]) => `${stack} ${sum}`).sort();
}
const needsGo = { skip: run("go", ["version"]).status !== 0 && "go is not installed" };

test("pprof: drop_frames cuts stacks where go tool pprof does", needsGo, () => {
  const stacks = ["main alloc grow", "alloc alloc_more main alloc x", "main work+alloc+deep x", "work+alloc+deep main x", "main alloc+in x",
    "main alloc_kept alloc", "main realloc", "alloc"];
  const input = made(stacks.map((stack) => ({ stack: stack.split(" ") })), { drop: "alloc.*", keep: ".*kept" });
  assert.deepEqual(run("stackfold", [], input).lines.sort(), goStacks(input));
  assert.deepEqual(run("stackfold", ["--no-inline"], made([{ stack: ["main", "work+alloc", "x"] }], { drop: "alloc" })).lines, ["main;work 1"]);
  assert.deepEqual(run("stackfold", [], made([{ stack: ["main", 0x5104, "x"] }, { stack: ["main", 0x5900] }], { drop: "resolved" })).lines,
    ["main 1", "main;[lib.so] 2"]);
});

test("pprof: drop_frames neither drops a label's frame nor takes it for a caller", () => {
  const labels = [["tag", "x"]];
  const input = made([{ stack: ["alloc", "main", "alloc"], labels }, { stack: ["main"], labels }], { drop: "alloc|tag.*|x" });
  assert.deepEqual(run("stackfold", ["--label", "tag"], input).lines, ["tag=x;alloc;main 1", "tag=x;main 2"]);
});

test("pprof: RE2 patterns match the names that they do in go tool pprof", needsGo, () => {
  const names = ["a", "ab", "aab", "a1", "a_b", "a b", "a-b", "a]", "a^", "a\\", "a.b", "aé", "aéé", ".ab", "ab(int)", "T::operator()(int)",
    "(anonymous namespace)::f(int)", "main.(*T).f", "_Znwm", "_ZN1TIiE1fEv", "operator new[]"];
  const dropped = (lines) => lines.find((line) => /^root \d+$/.test(line));
  // Each name weighs a different power of two, so the weight that is left on the root tells which were dropped.
  const samples = names.map((name, i) => ({ stack: ["root", name], weight: 2 ** i }));
  for (const drop of ["a|ab", "^ab$|^a$", "a.", "a..", "a[^b]", "(?:a+?)b", "a{2}b|a{1,}", "a\\d|a\\sb|a\\.b", "a\\w+", "a[\\W]b?", "a[]^\\\\]",
    "a[_-]b", "a[[:digit:][:space:]]b?", "a(|b)", "(a*)*(b|^c|1$)", "(a|b|1){2,3}", "(ab?){0}a", "(.*a.{30})|a", "T::operator\\(\\)|\\(anonymous namespace\\)::f", "main\\.", "operator new(\\[\\])?|T::f",
    "(?i)AB", "(?i:A)b|A1", "a\\pL+", "a\\p{Latin}", "\\ba\\b.*", "\\Qa.b\\E|\\Qaa\\E?b", "\\x61+b", "a\\x{e9}", "aé+", "a[[:word:]]+", "(?P<n>a)1", "a{,2}|ab",
    "aa)|(1", "(a+)+(a+)+c|a"]) {
    const input = made(samples, { drop, systemName: (name) => (name.startsWith("_Z") ? name : "") });
    const ours = run("stackfold", [], input);
    assert.equal(ours.err, "", drop);
    assert.ok(dropped(ours.lines), drop);
    assert.equal(dropped(ours.lines), dropped(goStacks(input)), drop);
  }
});

test("pprof: a pattern that Go cannot read, or that is too large, drops nothing and is named", () => {
  const samples = [{ stack: ["main", "a"] }];
  for (const pattern of ["a**", "a++", "(?=a)a", "(a)\\1", "(*ACCEPT)", "(a", "a)", "[a", "[b-a]", "a\\", "a{2,1}",
    "((a{1,99}){1,99}){1,99}", `${"(".repeat(999)}a${")".repeat(999)}`, "a|".repeat(1e6)]) {
    for (const [field, patterns] of [["drop_frames", { drop: pattern }], ["keep_frames", { drop: "a", keep: pattern }]]) {
      const done = run("stackfold", [], made(samples, patterns));
      assert.deepEqual(done.lines, ["main;a 1"], pattern.slice(0, 40));
      assert.match(done.err, new RegExp(`the profile's ${field} is (not an RE2|too large).*; no frames are dropped`));
    }
  }
});

test("pprof: a pattern that takes too much work is an error", () => {
  const done = run("stackfold", [], made([{ stack: ["main", `${"a".repeat(60)}cb`] }], { drop: "(a+){30}b" }));
  assert.equal(done.status, 2);
  assert.match(done.err, /the profile's drop_frames takes too much work/);
});

test("pprof: drop_frames sees a name simplified only where go tool pprof simplifies it", needsGo, () => {
  const names = ["T<int>::f(int)", "T<U<int> >::f", "T::f", "_ZN1TIiE1fEv", "_ZN1T1fEv.cold", "_ZN1T1fEv.isra.0", "(anonymous namespace)::f(int)",
    "T::operator()(int)", "T::operator>(U<int>)", "T::operator<(int)", "a.<init>", "a.(*T[int]).f", "a.f[int]", "<module>", "<T as Debug>::fmt"];
  const samples = names.map((name, i) => ({ stack: ["root", name, "leaf"], weight: 2 ** i }));
  const dropped = (lines) => lines.find((line) => /^root \d+$/.test(line));
  for (const systemName of [(name) => name, () => "", () => "other"]) {
    for (const drop of ["T::f", "T::f|.*<.*", "T::f|_Z.*", "T::f|::.*", "T::f|T::operator.?", "T::f|a\\..*"]) {
      const input = made(samples, { drop, systemName });
      const ours = dropped(run("stackfold", [], input).lines);
      assert.ok(ours, drop);
      assert.equal(ours, dropped(goStacks(input)), `${drop} with ${systemName}`);
    }
  }
});

test("pprof: --samples gives the profile's own counts, or is refused", () => {
  const counted = (types, weight, ...args) => run("stackfold", ["--samples", ...args], made([{ stack: ["a"], weight }], { types }));
  assert.deepEqual(counted(["sample/count"], 60).lines, ["a 60"]);
  assert.deepEqual(counted(["goroutine/count"], 60).lines, ["a 60"]);
  assert.deepEqual(counted(["sample/count", "wall/microseconds"], [60, 999]).lines, ["a 60"]);
  assert.deepEqual(counted(["cpu/nanoseconds", "sample/count"], [999, 60], "--event", "cpu").lines, ["a 60"]);
  const twoEvents = ["cycles_sample/count", "cycles_event/count", "faults_sample/count", "faults_event/count"];
  assert.deepEqual(counted(twoEvents, [60, 999, 7, 99], "--event", "cycles_event").lines, ["a 60"]);
  assert.deepEqual(counted(twoEvents, [60, 999, 7, 99]).lines, ["a 7"]);
  assert.match(counted(["inuse_objects/count", "inuse_space/bytes"], [60, 999]).err, /does not say how many samples/);
});

test("pprof: go tool pprof shows the names that fold wrote", needsGo, () => {
  const lines = ["<module>;<lambda> 1", "main;<T as Debug>::fmt 2", "main;std::vector<int>::at 3"];
  succeed("stackfold", ["--to", "pprof", save("names.folded", `${lines.join("\n")}\n`), "-o", "names.pb.gz"]);
  assert.deepEqual(goStacks(fs.readFileSync(path.join(scratch, "names.pb.gz"))), lines);
  assert.deepEqual(succeed("stackfold", ["names.pb.gz"]).lines, lines);
});
