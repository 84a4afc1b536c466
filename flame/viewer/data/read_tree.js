// Reads the call tree in the form that flame/svg/tree_data.h describes.
import { emptySide, findEnds, sumTotals } from "./call_tree.js";
import { Digits } from "./digits.js";

const GUESSES = 1 << 16;

/**
 * Reads the names of one branch, whose nodes are from FIRST up to END and have their parents already.
 * @param {Digits} digits
 * @param {import("./call_tree.js").CallTree} tree
 * @param {Int32Array} guesses
 * @param {number} first
 * @param {number} end
 */
function readBranchNames(digits, { name, parent }, guesses, first, end) {
  const above = parent[first];
  let last = above > 0 ? name[above] + 1 : 0;
  let earlier = parent[above] > 0 ? name[parent[above]] + 1 : 0;
  for (let node = first, guessed = 0; node < end; node++) {
    const slot = (last + Math.imul(earlier, 40503)) & (GUESSES - 1);
    if (!guessed) {
      const code = digits.number();
      if (!(code & 1)) guesses[slot] = code >>> 1;
      guessed = code & 1 ? code >>> 1 : 1;
    }
    guessed--;
    earlier = last;
    last = guesses[slot];
    name[node] = last - 1;
  }
}

/**
 * @param {string} text
 * @param {import("./unpack.js").Description} info
 * @param {import("./name.js").Name[]} names
 * @returns {{ tree: import("./call_tree.js").CallTree, sides: import("./call_tree.js").Side[] }} A side for each column.
 */
export function readTree(text, info, names) {
  const digits = new Digits(text), nodes = info.frames + 1;
  const [name, parent, end] = [0, 1, 2].map(() => new Int32Array(nodes));
  const tree = { names, reversed: Boolean(info.reverse), name, parent, end, isTip: new Uint8Array(nodes) };
  const totals = info.values?.map((value) => value.after) ?? (info.differential ? [info.after, info.before] : [info.after]);
  const sides = totals.map(() => emptySide(nodes, Boolean(info.chart)));
  const guesses = new Int32Array(GUESSES), lastAtDepth = new Int32Array(nodes);
  name[0] = names.length - 1;
  parent[0] = -1;
  for (let first = 1; first < nodes; ) {
    const depth = digits.number(), length = digits.number(), next = first + length;
    for (let i = 0; i < sides.length; i++) {
      sides[i].own[next - 1] = digits.number();
      if (sides[i].own[next - 1] || info.timeline) tree.isTip[next - 1] = 1;
      if (info.leftOut) sides[i].total.fill(digits.number(), first, next);
      if (info.chart) sides[i].start.fill(digits.number(), first, next);
    }
    parent[first] = lastAtDepth[depth];
    for (let node = first + 1; node < next; node++) parent[node] = node - 1;
    lastAtDepth[depth + length] = next - 1;
    readBranchNames(digits, tree, guesses, first, next);
    first = next;
  }
  findEnds(tree);
  sides.forEach((side, i) => {
    if (!info.leftOut) sumTotals(tree, side);
    side.total[0] = totals[i];
  });
  return { tree, sides };
}
