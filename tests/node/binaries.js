// Builds tests/programs/library.c in the forms that the symbol tests and the fuzzer read.
const path = require("node:path");
const { root, save, scratch, succeed } = require("./support");

/** Returns the path of the new file. */
function compile(name, compiler, ...flags) {
  const file = path.join(scratch, name);
  succeed(compiler, ["-O2", "-nostdlib", ...flags, path.join(root, "tests/programs/library.c"), "-o", file]);
  return file;
}

const library = (name, compiler, ...flags) => compile(name, compiler, "-shared", "-fPIC", ...flags);

/** Strips a copy as Fedora does: the local functions' symbols go into .gnu_debugdata, packed by xz. */
function withMiniDebugInfo(file, spoil = (bytes) => bytes) {
  succeed("objcopy", ["--only-keep-debug", file, "mini"]);
  succeed("objcopy", ["--strip-all", "--keep-symbol=local", "--remove-section=.comment", "mini"]);
  save("mini.xz", spoil(succeed("xz", ["--stdout", "mini"]).bytes));
  succeed("objcopy", ["--strip-all", "--add-section", ".gnu_debugdata=mini.xz", file, `${file}-mini`]);
  return `${file}-mini`;
}

module.exports = { compile, library, withMiniDebugInfo };
