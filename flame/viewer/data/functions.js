// Sums by function, by the rules of lib/profile/functions.c: a stack counts once for each function that it holds.
import { Sum } from "./call_tree.js";
import { functionOf } from "./tiers.js";

/** @typedef {import("./call_tree.js").CallTree} CallTree */
/** @typedef {import("./call_tree.js").WeightedTree} WeightedTree */
/** @typedef {import("./name.js").Name} Name */
/** @typedef {"callers" | "callees"} Relation */

const SPACES = 3;
const KERNEL = 1;
const USER = 2;
const KERNEL_MARK = "_[k]";

/** @type {WeakMap<CallTree, Int32Array>} */
const knownIds = new WeakMap();

/**
 * Each node's function, which is its text and its space. An inlined frame is in the space of the frame that holds it.
 * @param {CallTree} tree
 */
export function functionIds(tree) {
  const known = knownIds.get(tree);
  if (known) return known;
  const { names, name, parent, end } = tree;
    const firstWithText = new Map(names.slice(0, -1).map((each, id) => [functionOf(each).text, id]));
  const first = names.map((each, id) => (each.key ? (firstWithText.get(functionOf(each).text) ?? id) : id));
  const idOfName = names.map(({ tag }, id) => first[id] * SPACES + (tag === "k" ? KERNEL : tag === "." || tag === "j" ? USER : 0));
  const jit = new Set(first.filter((_, id) => names[id].tag === "j"));
  const isInlined = names.map(({ tag }) => tag === "i");
  const ids = new Int32Array(name.length);
  for (let step = 1; step < ids.length; step++) {
    const node = tree.reversed ? ids.length - step : step;
    const holder = tree.reversed ? (end[node] > node + 1 ? node + 1 : 0) : parent[node];
    ids[node] = idOfName[name[node]] + (isInlined[name[node]] ? ids[holder] % SPACES : 0);
  }
    // JIT code is in user space, with a tag or without.
  if (jit.size) ids.forEach((id, node) => (ids[node] += jit.has(id / SPACES) ? USER : 0));
  knownIds.set(tree, ids);
  return ids;
}

/**
 * A node's function. Its key, which a link holds, tells one in the kernel from a namesake.
 * @param {CallTree} tree
 * @param {number} node
 */
export function functionAt(tree, node) {
  const { text } = functionOf(tree.names[tree.name[node]]);
  return { text, key: functionIds(tree)[node] % SPACES === KERNEL ? text + KERNEL_MARK : text };
}

/**
 * The nodes of the function with a key, in order. One in the kernel needs its mark only if it has a namesake.
 * @param {CallTree} tree
 * @param {string} key
 */
export function findFunction(tree, key) {
  const ids = functionIds(tree), inKernel = key.endsWith(KERNEL_MARK), text = inKernel ? key.slice(0, -KERNEL_MARK.length) : key;
  const isNamed = tree.names.map((name) => functionOf(name).text === text), named = [];
  for (let node = 1; node < ids.length; node++) if (isNamed[tree.name[node]]) named.push(node);
  const inSpace = named.filter((node) => (ids[node] % SPACES === KERNEL) === inKernel);
  return inKernel || inSpace.length ? inSpace : named;
}

export class FunctionSum extends Sum {
  /**
   * @param {Name} name
   * @param {number} id
   */
  constructor(name, id) {
    super();
        this.name = functionOf(name);
    this.isKernel = id % SPACES === KERNEL;
    this.text = this.name.text;
    this.key = this.isKernel ? this.text + KERNEL_MARK : this.text;
    /** The stacks through the nodes before this one are in the total already. */
    this.countedUpTo = 0;
  }
}

/**
 * Returns a function that finds or makes the sum of a node's function, and the list of those sums.
 * @param {CallTree} tree
 */
function sumsByFunction(tree) {
  const ids = functionIds(tree), positions = new Int32Array(tree.names.length * SPACES);
  /** @type {FunctionSum[]} */
  const sums = [];
  const sumOf = (/** @type {number} */ node) =>
    sums[(positions[ids[node]] ||= sums.push(new FunctionSum(tree.names[tree.name[node]], ids[node]))) - 1];
  return { sums, sumOf };
}

/**
 * The functions in the subtrees of some nodes, which must be in order and not nested.
 * In a reversed tree, what those nodes call lies between them and the root, and is included.
 * @param {WeightedTree} source
 * @param {number[]} tops
 */
export function functionsUnder(source, tops) {
  const { tree, weights } = source, { sums, sumOf } = sumsByFunction(tree);
  const add = (/** @type {number} */ node, /** @type {number} */ through) => {
    const sum = sumOf(node);
    sum.addSelf(source, node, through);
    if (through < sum.countedUpTo) return;
    sum.countedUpTo = tree.end[through];
    sum.addTotal(weights, through);
  };
  for (const top of tops) {
    if (tree.reversed) for (let node = tree.parent[top]; node > 0; node = tree.parent[node]) add(node, top);
    for (let node = Math.max(top, 1); node < tree.end[top]; node++) add(node, node);
  }
  return sums;
}

/**
 * @typedef {object} Neighbours
 * @property {boolean} upward They lie towards the tree's root.
 * @property {FunctionSum} center The function itself.
 * @property {number[]} outermost Its nodes, less those under another.
 * @property {FunctionSum[]} sums As `foldtop --callers` or `--callees` has them.
 * @property {number[]} calls The lower node of each call that those sums count.
 */

/**
 * The direct callers or callees of the function with a key, or null if it is not in the tree.
 * @param {WeightedTree} source
 * @param {string} key
 * @param {Relation} relation
 * @returns {Neighbours | null}
 */
export function neighboursOf(source, key, relation) {
  const { tree, weights } = source, { sums, sumOf } = sumsByFunction(tree);
  const chosen = findFunction(tree, key), isChosen = new Uint8Array(tree.name.length);
  if (!chosen.length) return null;
  for (const node of chosen) isChosen[node] = 1;
  const upward = (relation === "callers") !== tree.reversed;
  const center = new FunctionSum(tree.names[tree.name[chosen[0]]], functionIds(tree)[chosen[0]]), outermost = [], calls = [];
  for (let node = 1; node < tree.name.length; node++) {
    const parent = tree.parent[node];
    if (isChosen[node]) center.addSelf(source, node);
    if (isChosen[node] && node >= center.countedUpTo) {
      center.countedUpTo = tree.end[node];
      center.addTotal(weights, node);
      outermost.push(node);
    }
    if (!parent || !isChosen[upward ? node : parent]) continue;
    const sum = sumOf(upward ? parent : node);
    sum.addSelf(source, tree.reversed ? parent : node, node);
    if (node < sum.countedUpTo) continue;
    sum.countedUpTo = tree.end[node];
    sum.addTotal(weights, node);
    calls.push(node);
  }
  return { upward, center, outermost, sums, calls };
}
