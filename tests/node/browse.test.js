// flame --browse, in tmux.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { root, scratch, save, run, succeed, seeded } = require("./support");
const { skip, eventually, inTerminal } = require("./tmux");
const { Recording, USER } = require("./writers");

const folded = (name, lines) => save(name, `${lines.join("\n")}\n`);
const SMALL = folded("small.folded", ["main;parse;lex 30", "main;parse 10", "main;render;paint 35", "main;render;lex 20", "main;idle 5"]);

/** Runs `flame --browse ARGS` until it has drawn. It must quit cleanly after BODY. */
function browsing(args, body, options) {
  return inTerminal(`flame --browse ${args}`, async (terminal) => {
    await terminal.shows(/q quit/);
    await body(terminal);
    terminal.press("q");
    await terminal.shows(/ended with 0/);
  }, options);
}

/** The three lines below the graph start with these. */
function footerIs(terminal, ...starts) {
  return eventually(() => assert.deepEqual(terminal.lines().slice(-3).slice(0, starts.length).map((line, i) => line.slice(0, starts[i].length)), starts));
}

async function search(terminal, text) {
  terminal.type(`/${text}`);
  terminal.press("Enter");
}

/** Stacks with recursion, tiers, inlined frames, and a name that both the kernel and the program have. */
function tangled(seed) {
  const random = seeded(seed), pick = (list) => list[Math.floor(random() * list.length)];
  const user = ["a_[.]", "b_[.]", "c_[.]", "read_[.]", "JS:*f_[j]", "JS:~f_[j]", "small_[i]"], kernel = ["read_[k]", "copy_[k]", "small_[i]"];
  const some = (list, most) => Array.from({ length: Math.floor(random() * most) }, () => pick(list));
  return Array.from({ length: 300 }, () => {
    const stack = [pick(["one_[.]", "two_[.]", "a_[.]"]), ...some(user, 6), ...(random() < 0.3 ? ["entry_[k]", ...some(kernel, 3)] : [])];
    return `${stack.join(";")} ${1 + Math.floor(random() * 50)}`;
  });
}

/** The table on the screen has foldtop's rows, in its order. */
function tableEquals(terminal, args) {
  const [heading, ...rows] = succeed("foldtop", ["--to", "tsv", ...args]).lines.map((line) => line.split("\t"));
  const cell = (row, key) => row[heading.indexOf(key)];
  const expected = rows.map((row) => ["self_percent", "self", "children_percent", "children"].map((key) => Number(cell(row, key)))
    .concat(cell(row, "space") === "k" ? "[k] " : "", cell(row, "name")).join(" "));
  assert.ok(expected.length > 1);
  return eventually(() => assert.deepEqual([...terminal.text().matchAll(/^[ >] *([\d.]+)% +([\d,]+)\D*? +([\d.]+)% +([\d,]+)(?: \w+)? +(\[k\] )?(\S+)$/gm)]
    .map((row) => row.slice(1, 5).map((number) => Number(number.replaceAll(",", ""))).concat(row[5] ?? "", row[6]).join(" ")), expected));
}

test("the arrows move, Enter zooms and Esc goes back", { skip }, () => browsing(SMALL, async (terminal) => {
  assert.deepEqual(terminal.lines().slice(1, 5), [
    `>all${"_".repeat(76)}`,
    `|main 100.0%${"_".repeat(68)}`,
    `|i..|parse 40.0%${"_".repeat(20)}|render 55.0%${"_".repeat(31)}`,
    `    |lex 30.0%${"_".repeat(14)}        |lex 20.0%______|paint 35.0%${"_".repeat(16)}`]);
  terminal.press("Down", "Down");
  await footerIs(terminal, "render", "Total 55 (55.00%)  Self 0 (0.00%)");
  terminal.press("Left", "Enter");
  await footerIs(terminal, "parse", "Total 40 (40.00%)  Self 10 (10.00%)  100.00% of zoom");
  assert.match(terminal.text(), /^\|all > main_+\n>parse 40.0%_{68}\n\|lex 30.0%_{50}$/m);
  terminal.press("Escape");
  await terminal.shows(/>parse 40.0%_+\|render/);
  terminal.press("s");
  await terminal.shows(/^\|render 55.0%_+>parse/m);
  terminal.press("i");
  await terminal.shows(/\|main.*\n\|all_+\nparse\n/);
}, { env: "NO_COLOR=1" }));

test("after each switch the table is foldtop's", { skip }, async () => {
  const file = folded("tangled.folded", tangled(1));
  const choose = async (terminal, name) => { await search(terminal, `^${name}$`); terminal.press("n"); await footerIs(terminal, name); };
  await browsing(file, async (terminal) => {
    terminal.press("t");
    await tableEquals(terminal, [file]);
    await choose(terminal, "two");
    terminal.press("Enter");
    await tableEquals(terminal, ["--focus", "^two$", file]);
    terminal.press("R");
    await terminal.shows(/Reversed, within two/);
    await tableEquals(terminal, ["--focus", "^two$", file]);
    terminal.press("0");
    await tableEquals(terminal, [file]);
    terminal.press("R");
    for (const name of ["b", "read"]) {
      await choose(terminal, name);
      terminal.press("c");
      await tableEquals(terminal, ["--callers", `^${name}$`, "--sort", "total", file]);
      terminal.press("b");
      await tableEquals(terminal, ["--callees", `^${name}$`, "--sort", "total", file]);
      terminal.press("0");
    }
    await choose(terminal, "a");
    terminal.press("h");
    await tableEquals(terminal, ["--hide", "^a$", file]);
    await choose(terminal, "c");
    terminal.press("h");
    await terminal.shows(/Hidden: a, c\./);
    await choose(terminal, "b");
    terminal.press("c");
    await tableEquals(terminal, ["--hide", "^[ac]$", "--callers", "^b$", "--sort", "total", file]);
    terminal.press("0");
    await tableEquals(terminal, [file]);
  }, { lines: 50 });
});

test("a reversed graph has the own weights in its first row, and a zoom there keeps whole stacks", { skip }, () => browsing(SMALL, async (terminal) => {
  terminal.press("R", "Down");
  await footerIs(terminal, "lex", "Total 50 (50.00%)  Self 50 (50.00%)");
  terminal.press("Enter", "t");
  await tableEquals(terminal, ["--focus", "^lex$", SMALL]);
  await search(terminal, "render");
  await terminal.shows(/Matched 20 \(40.00%\) of zoom/);
  terminal.press("R");
  await terminal.shows(/Only stacks that end in lex\.\n.all\n\|main 50.0%\n\|parse 30.0% +\*render 20.0%\n/);
  await tableEquals(terminal, ["--focus", "^lex$", SMALL]);
  terminal.press("0");
  await tableEquals(terminal, [SMALL]);
}));

test("a search counts nested matches once, says how it was read, and finds thin frames", { skip }, async () => {
  const file = folded("search.folded", ["main;f;g;f 3000", "main;operator[] 2000", "main;Other 3999", "main;in go 600", "main;inner 400", "main;x;y;thin 1"]);
  await browsing(file, async (terminal) => {
    for (const [text, result] of [["^f$", "3,000 (30.00%) of all, as a pattern"], [" operator[] ", "2,000 (20.00%) of all, as text"],
      ["thin|^f", "3,001 (30.01%) of all, as a pattern"], ["^in ", "600 (6.00%) of all"], ["other", "0 (0.00%) of all"]]) {
      await search(terminal, text);
      await eventually(() => assert.ok(terminal.text().includes(`/${text}  Matched ${result}`), terminal.text()));
    }
    terminal.press("a");
    await terminal.shows(/Matched 3,999 \(39.99%\) of all, as text in any case/);
    await search(terminal, "(oops");
    await terminal.shows(/the search is not an extended regular expression/);
    await search(terminal, "thin|^f");
    for (const [key, name] of [["n", "f"], ["n", "thin"], ["n", "f"], ["N", "thin"]]) {
      terminal.press(key);
      await footerIs(terminal, name);
    }
    assert.match(terminal.lines()[5], /^.{79}>$/);
  });
});

test("e goes to the next value and keeps the zoom", { skip }, async () => {
  const sample = (event, period, ...stack) => [`app 1 1.0: ${period} ${event}:`, ...stack.map((name) => `\t1000 ${name} (/bin/app)`), ""];
  const file = folded("two.txt", [...sample("cpu-clock", 323323323, "spin", "work", "main"), ...sample("cpu-clock", 1000000, "main"),
    ...sample("page-faults", 7, "touch", "work", "main"), ...sample("page-faults", 2, "work", "main"), ...sample("page-faults", 3, "main")]);
  await browsing(`--event cpu-clock,page-faults ${file}`, async (terminal) => {
    terminal.press("Down", "Down", "Down", "Enter");
    await footerIs(terminal, "work  in app", "Total 323.32 ms (99.69%)");
    terminal.press("e");
    await terminal.shows(/^page-faults: 12[^]*>work 75.0%.*\n\|touch 58.3%/);
    terminal.press("0", "t");
    await tableEquals(terminal, ["--event", "page-faults", file]);
  });
});

test("a differential has its colours, both sides, and widths that show what vanished", { skip }, () =>
  browsing(folded("diff.folded", ["main;grew 10 70", "main;shrank 60 30", "main;gone 30 0"]), async (terminal) => {
    const blue = (name) => {
      const number = Number(new RegExp(`48;5;(\\d+)m\\|${name}`).exec(terminal.text("-e"))[1]) - 16;
      return Math.sign((number % 6) - Math.floor(number / 36));
    };
    assert.deepEqual([blue("grew \\+60.0%"), blue("shrank -30.0%")], [-1, 1]);
    assert.doesNotMatch(terminal.text(), /\|gone/);
    terminal.press("Down", "Down");
    await footerIs(terminal, "grew", "Total 10 (10.00%) -> 70 (70.00%)");
    terminal.tmux("resize-window", "-x", "42");
    await footerIs(terminal, "grew", "Total 10 (10.00%) -> 70 (70.00%)  Self ..");
    terminal.tmux("resize-window", "-x", "80");
    terminal.press("w", "t");
    await terminal.shows(/\|gone -30.0%[^]* 10.00% +70.00% +\+60.00 +grew\n.* -30.00 +shrank/);
  }));

test("a chain of start-up frames takes one row, and a zoom opens it", { skip }, () => {
  const chain = Array.from({ length: 40 }, (_, i) => `start${i}`).join(";");
  return browsing(folded("chain.folded", [`${chain};main;mine 60`, `${chain};main;yours 39`, "start0;start1;other 1"]), async (terminal) => {
    assert.match(terminal.lines().slice(2, 5).join("\n"), /^\|start0 > \(\d+\) > .*start39\n\|main 99.0%\n\|mine 60.0% +\|yours 39.0%$/);
    terminal.press("Down", "Down");
    await footerIs(terminal, "main");
    terminal.press("Up", "Enter");
    await terminal.shows(/^>start0 100.0%\n\|start1 /m);
    terminal.press("NPage", "NPage", "NPage");
    await terminal.shows(/^ >mine 60.0%/m);
  });
});

test("a click selects, a second zooms, and the right button goes back", { skip }, () => browsing(SMALL, async (terminal) => {
  terminal.click(70, 4);
  await footerIs(terminal, "paint", "Total 35 (35.00%)");
  terminal.click(70, 4);
  await terminal.shows(/^\|all > main > render\n>paint/m);
  terminal.click(0, 0, 2);
  terminal.press("t");
  await terminal.shows(/\|parse[^]*Functions \(6\)/);
  terminal.click(5, terminal.lines().findIndex((line) => /% .* lex$/.test(line)));
  await footerIs(terminal, "lex", "Total 50 (50.00%)  Self 50 (50.00%)");
}, { env: "TERM=xterm-256color" }));

test("it follows a resize, down to one that is too small", { skip }, () => browsing(SMALL, async (terminal) => {
  terminal.tmux("resize-window", "-x", "120", "-y", "12");
  await terminal.shows(/^>all_{116}\n(.*\n){7}all\n/m);
  terminal.tmux("resize-window", "-x", "30", "-y", "3");
  terminal.press("Down", "t", "j", "Right");
  await terminal.shows(/Too small/);
  terminal.tmux("resize-window", "-x", "80", "-y", "24");
  await terminal.shows(/main 100.0%_{68}\n/);
}, { env: "NO_COLOR=1" }));

test("it keeps to the colours that the terminal has", { skip }, async () => {
  const colors = (terminal) => [...terminal.text("-e").matchAll(/\[(3[0-8]|4[0-8])[;m]/g)].map((match) => Number(match[1]));
  await browsing(SMALL, (terminal) => assert.ok(colors(terminal).includes(48)));
  await browsing(SMALL, (terminal) => assert.ok(colors(terminal).length && colors(terminal).every((code) => code % 10 < 8)), { env: "TERM=screen" });
  await browsing(SMALL, (terminal) => assert.deepEqual(colors(terminal), []), { env: "NO_COLOR=1" });
});

test("p colours by package, with a legend", { skip }, () =>
  browsing(folded("java.folded", ["java/lang/Thread.run;com/shop/cart/Cart.add;java/util/HashMap.put 6", "java/lang/Thread.run;com/shop/cart/Cart.add 4"]), async (terminal) => {
    terminal.press("p");
    await eventually(() => assert.match(terminal.lines()[1], /^ java.util +com.shop/));
  }));

test("wide characters line up, and names cannot drive the terminal", { skip }, async () => {
  const hostile = "\x1b]2\x3aowned\x07\x1b[2J\u009b31m\u202e";
  const file = folded("names.folded", ["日本語の名前 1", `${hostile} 1`]);
  await browsing(file, async (terminal) => {
    assert.equal(terminal.lines()[2], `|?]2:owned??[2J?31m? 50.0%${"_".repeat(14)}|日本語の名前 50.0%${"_".repeat(21)}`);
    terminal.tmux("set", "-s", "set-clipboard", "on");
    terminal.press("Down", "t", "f", "y");
    await eventually(() => assert.equal(terminal.tmux("show-buffer"), "\ufffd]2:owned\ufffd\ufffd[2J\ufffd31m\ufffd"));
    terminal.press("h");
    await terminal.shows(/Hidden: \?\]2:owned/);
  }, { env: "NO_COLOR=1" });
  await browsing(file, (terminal) => assert.match(terminal.lines()[2], /\|\?{12} 50.0%_{21}$/), { env: "NO_COLOR=1 LC_ALL=C" });
});

test("S saves the view under a name that no file has", { skip }, async () => {
  const saved = (number) => succeed("fold", [`flame-${number}.svg`]).lines;
  save("flame-1.svg", "precious");
  fs.symlinkSync("elsewhere", path.join(scratch, "flame-2.svg"));
  await browsing(SMALL, async (terminal) => {
    terminal.press("Down", "Down", "Enter", "Down", "h", "S");
    await terminal.shows(/Saved flame-3.svg/);
    assert.deepEqual(saved(3), ["render 35", "render;lex 20"]);
    assert.match(fs.readFileSync(path.join(scratch, "flame-3.svg"), "utf8"), /Zoomed to render, 55.00% of all. Hidden: paint/);
    terminal.press("0", "R", "S");
    await terminal.shows(/Saved flame-4.svg/);
    assert.match(fs.readFileSync(path.join(scratch, "flame-4.svg"), "utf8"), /<title>lex \(50 counts, 50.00%\)/);
  });
  assert.equal(fs.readFileSync(path.join(scratch, "flame-1.svg"), "utf8"), "precious");
  assert.ok(!fs.existsSync(path.join(scratch, "elsewhere")));
});

test("the findings are foldtop's, and a number lights one", { skip }, async () => {
  const file = folded("hot.folded", ["main;work;crunch 9000", "main;rest 1000"]);
  const [first] = JSON.parse(succeed("foldtop", ["--explain", "--to", "json", file]).out).findings;
  await browsing(file, async (terminal) => {
    terminal.press("!");
    await eventually(() => assert.ok(terminal.text().replace(/\s+/g, " ").includes(first.evidence), terminal.text()));
    terminal.press("1");
    await terminal.shows(/\*crunch[^]*Finding 1: /);
    terminal.press("Escape");
    await terminal.shows(/\|crunch/);
  });
});

test("o shows a function's lines", { skip }, async () => {
  save("src/app.c", Array.from({ length: 30 }, (_, i) => `line ${i + 1} \x1b[2J\n`).join(""));
  const file = folded("lines.folded", ["main:app.c:3;work:app.c:20 6", "main:app.c:3;work:app.c:21 3", "main:app.c:4 1"]);
  await browsing(`--source src ${file}`, async (terminal) => {
    terminal.press("Down", "o");
    await terminal.shows(/ 0.00% +90.00% +3 {2}line 3 .*\n 10.00% +10.00% +4 {2}line 4/);
    terminal.press("Down");
    await terminal.shows(/Lines of work[^]* 19 {2}line 19 .*\n 60.00% +60.00% +20 {2}line 20/);
    terminal.press("t", "j", "j", "j", "o");
    await terminal.shows(/Lines of main[^]*\nmain:app.c:4\nTotal 1 \(10.00%\)/);
    terminal.press("O");
    await terminal.shows(/No instructions: they need a whole perf.data/);
  });
});

test("O shows a function's instructions, with their weights", { skip }, async () => {
  const source = save("spin.s", ".type spin,%function\nspin:\nxor %eax,%eax\n1: dec %rdi\njne 1b\nret\n.size spin,.-spin\n"), base = 0x7f0000;
  succeed("clang", ["--target=x86_64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-shared", "-Wl,-z,separate-code,-z,max-page-size=4096,-Ttext=0x1000", source, "-o", save("root/loop", "")]);
  const recording = new Recording().comm(10, "app").mmap(10, base, 0x8000, 0, "/loop");
  for (const [period, address] of [[3, 0x1002], [1, 0x1005]]) recording.sample(10, [USER, base + address], { period });
  await browsing(`--as-recorded --symfs root ${save("loop.data", recording.file())}`, async (terminal) => {
    terminal.press("Down", "Down", "O");
    await terminal.shows(/Instructions of spin\n +1000 {2}xor %eax,%eax\n 75.00% +75.00% +\|> 1002 {2}dec %rdi\n 25.00% +25.00% +\| {2}1005 {2}jne 1002/);
  });
});

test("hiding the mark of a wait keeps each frame's waiting share", { skip }, () =>
  browsing(folded("wall.folded", ["# flamekit event=wall-clock unit=us", "main;nap;[off-cpu] 7500", "main;work 2500"]), async (terminal) => {
    terminal.press("Down", "Down", "Down", "h", "Up");
    await terminal.shows(/Hidden: \[off-cpu\][^]*\nmain\nTotal 10 ms \(100.00%\) {2}Self 0 \(0.00%\) {2}75.00% waiting/);
  }));

test("? lists the keys that docs/flame.md gives the terminal, on a screen of 80 by 24", { skip }, () => browsing(SMALL, async (terminal) => {
  const table = fs.readFileSync(path.join(root, "docs/flame.md"), "utf8").matchAll(/^\| (.+?) \| (?:Both|Terminal) \|/gm);
  const documented = [...table].flatMap(([, keys]) => keys.replaceAll("`", "").replace(" to ", "-").split(", "));
  terminal.press("?");
  await terminal.shows(/Quit/);
  const labels = terminal.lines().slice(2, terminal.lines().indexOf("")).flatMap((line) => [line.slice(1, 10), line.slice(41, 50)]).join(" ");
  const listed = labels.replace("Arrows", "Up Down Left Right").replace("Ctrl-F", "").trim().split(/ +/);
  assert.ok(documented.length > 30);
  assert.deepEqual(listed.sort(), documented.sort());
}));

test("the terminal is restored however it ends", { skip }, async () => {
  for (const [end, status] of [["q", 0], ["C-c", 130], ["SIGTERM", 143], ["SIGHUP", 129], ["SIGABRT", 134]]) {
    const command = `ulimit -c 0; stty -g >before; sh -c 'echo $$ >pid; exec flame --browse <${SMALL}'; status=$?; stty -g >after; (exit $status)`;
    await inTerminal(command, async (terminal) => {
      const modes = () => terminal.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{mouse_any_flag} #{keypad_cursor_flag}").trim();
      const read = (name) => fs.readFileSync(path.join(scratch, name), "utf8");
      await terminal.shows(/q quit/);
      assert.equal(modes(), "1 0 1 1");
      if (end.startsWith("SIG")) process.kill(Number(read("pid")), end);
      else terminal.press(end);
      await terminal.shows(new RegExp(`ended with ${status}`));
      assert.equal(modes(), "0 1 0 0", end);
      assert.equal(read("after"), read("before"), end);
    });
  }
});

test("with no terminal, or one that it cannot draw on, it says so", { skip }, async () => {
  const piped = run("flame", ["--browse", SMALL]);
  assert.deepEqual([piped.status, piped.out], [2, ""]);
  assert.match(piped.err, /--browse needs a terminal.*--terminal/);
  for (const [command, message] of [[`TERM=dumb flame --browse ${SMALL}`, /type 'dumb'/], [`flame --browse --timeline ${SMALL}`, /takes no --timeline/],
    ["flame --browse /dev/null", /no samples/]]) {
    await inTerminal(command, async (terminal) => {
      await terminal.shows(/ended with 2/);
      assert.match(terminal.text("-J"), message);
    });
  }
});
