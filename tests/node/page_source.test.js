// What `flame --source` embeds, and what it must not.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { gunzipSync } = require("node:zlib");
const { run, save, scratch, succeed } = require("./support");

const numbered = (word, count) => Array.from({ length: count }, (_, at) => `${word} ${at + 1}\n`).join("");
const text = (lines) => `${lines.join("\n")}\n`;
const flame = (lines, ...args) => succeed("flame", args, text(lines));
function listings({ out }) {
  const [, packed] = out.match(/ data-source="([^"]*)"/) ?? [];
  return packed ? JSON.parse(gunzipSync(Buffer.from(packed, "base64"))).listings : [];
}
const functions = (done) => listings(done).map((listing) => listing.function);

save("src/app.c", numbered("code", 1000));
const secret = save("src-private/secret.c", numbered("secret", 9));

test("only files under a folder of --source are embedded", () => {
  fs.symlinkSync(secret, path.join(scratch, "src/link.c"));
  fs.symlinkSync("../src-private", path.join(scratch, "src/door"));
  fs.symlinkSync("app.c", path.join(scratch, "src/inner.c"));
  fs.symlinkSync("src", path.join(scratch, "alias"));
  const lines = ["own:app.c:5 9", "linked:inner.c:5 8", `absolute:${secret}:5 7`, "climbs:../src-private/secret.c:5 6", "link:link.c:5 5",
    "through:door/secret.c:5 4", "relative:src-private/secret.c:5 3"];
  assert.deepEqual(functions(flame(lines, "--source", "src")), ["own", "linked"]);
  assert.deepEqual(functions(flame(lines, "--source", "alias/")), ["own", "linked"]);
  assert.equal(functions(flame(lines, "--source", "src", "--source", "src-private")).length, 7);
  assert.deepEqual(functions(flame(lines)), []);
});

test("a file elsewhere does not get the lines of its namesake in the folder", () => {
  save("tree/deep/secret.c", numbered("other", 9));
  const done = flame([`absolute:${secret}:5 7`], "--source", "tree");
  assert.deepEqual(functions(done), []);
  assert.match(done.err, /no heavy function has its file under --source/);
});

test("functions, and the lines of each, are limited", () => {
  const even = Array.from({ length: 30 }, (_, at) => `even:app.c:${10 * at + 10} ${100 + at}`);
  const [listing, ...others] = listings(flame([...even, "light:app.c:900 17", "beyond:app.c:1001 50"], "--source", "src"));
  assert.deepEqual(others, []);
  assert.deepEqual([listing.lines.length, listing.lines[0][0], listing.lines.at(-1)[3]], [100, 108, "code 302"]);
  const deep = Array.from({ length: 300 }, (_, at) => `f${at}:app.c:${at + 1}`).join(";");
  const found = functions(flame([`${deep} 1`], "--source", "src"));
  assert.deepEqual([found.length, found[0]], [200, "f299"]);
});

test("a recording's graph is the same with its lines, which are those of foldtop", () => {
  const sample = (...frames) => `app 1 1.0: 1 cycles:\n${frames.map(([name, file, line]) => `\t400 ${name} (${file})\n  ${path.basename(file)}.c:${line}\n`).join("")}`;
  const main = ["main", "/none/app", 3];
  const script = [sample(["work", "/none/app", 10], main), sample(["work", "/none/app", 20], main), sample(["work", "/none/app", 20], main),
    sample(["work", "/none/lib", 30], ["main", "/none/app", 4])];
  const graph = (done) => done.out.replace(/ data-(source|findings)="[^"]*"/g, "");
  for (const args of [[], ["--reverse"], ["--timeline"], ["--hide", "^main$"]]) {
    const done = flame(script, "--source", "src", ...args);
    assert.equal(graph(done), graph(flame(script, ...args)));
    assert.deepEqual(listings(done)[0].lines.filter(([, self]) => self), [[10, "25.00%", "25.00%", "code 10"], [20, "50.00%", "50.00%", "code 20"]]);
  }
  assert.deepEqual(succeed("stackfold", [], flame(script, "--source", "src").out).lines, ["app;main;work 4"]);
});

test("--source says what it cannot do", () => {
  const refusal = (line, ...args) => {
    const done = run("flame", args, `${line}\n`);
    assert.equal(done.status, 2);
    return done.err;
  };
  assert.match(refusal("a 1", "--source", "nowhere"), /--source nowhere: no such folder/);
  assert.match(refusal("a 1", "--source", "src", "--terminal"), /leave it out, or --terminal/);
  assert.match(refusal("a 1", "--source", "src", "--flamechart"), /leave it out, or --flamechart/);
  assert.match(refusal("a:app.c:1 1 2", "--source", "src", "--diff"), /a differential has no hot lines/);
  assert.match(flame(["a 1"], "--source", "src").err, /the input has no lines/);
});
