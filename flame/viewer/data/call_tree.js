// The call tree as flat arrays, and its weights, which are kept apart so that they can be replaced.

/** @typedef {import("./name.js").Name} Name */

/**
 * Nodes are numbered parents first, so a node's subtree is the range from it to its end. Node 0 is the root.
 * @typedef {object} CallTree
 * @property {Name[]} names The last is the root's.
 * @property {boolean} reversed The root's children are the functions that were running, and their children are callers.
 * @property {Int32Array} name
 * @property {Int32Array} parent
 * @property {Int32Array} end
 * @property {Uint8Array} isTip Whether a stack may end at the node, in any value and at any time.
 * @property {number[]} [originals] In a copy without some functions: what each node is a copy of.
 * @property {Int32Array} [copies] The other way round. A hidden node has the copy of its nearest ancestor that is kept.
 */

/**
 * One profile's weights by node, in the unit of the embedded data.
 * @typedef {object} Side
 * @property {Float64Array} total
 * @property {Float64Array} own Of the stacks that end at the node.
 * @property {Float64Array} start Where the node lies in a flame chart. Empty in other graphs.
 */

/** @typedef {{ after: Side, before: Side | null, values?: Side[], waits?: Side }} Weights Only a differential has a `before`. */
/** @typedef {{ tree: CallTree, weights: Weights }} WeightedTree */
/** @typedef {{ after: number, before: number }} Pair */

/**
 * @param {number} nodes
 * @param {boolean} isChart
 * @returns {Side}
 */
export function emptySide(nodes, isChart) {
  return { total: new Float64Array(nodes), own: new Float64Array(nodes), start: new Float64Array(isChart ? nodes : 0) };
}

/**
 * Fills in a side's totals from its own weights.
 * @param {CallTree} tree
 * @param {Side} side
 */
export function sumTotals({ parent }, { total, own }) {
  total.set(own);
  for (let node = parent.length - 1; node > 0; node--) total[parent[node]] += total[node];
}

/**
 * Fills in the ends of a tree's nodes from their parents.
 * @param {CallTree} tree
 */
export function findEnds({ parent, end }) {
  for (let node = parent.length - 1; node > 0; node--) {
    end[node] ||= node + 1;
    end[parent[node]] ||= end[node];
  }
  end[0] = parent.length;
}

/**
 * `difffold -n` rounds each stack, so a tiny difference counts as none.
 * @param {number} after
 * @param {number} before
 */
export function difference(after, before) {
  return Math.abs(after - before) < after * 1e-9 ? 0 : after - before;
}

/** A weight on both sides, and the part of it during which the function itself was running. */
export class Sum {
  after = 0;
  before = 0;
  selfAfter = 0;
  selfBefore = 0;

  /**
   * @param {Weights} weights
   * @param {number} node
   */
  addTotal({ after, before }, node) {
    this.after += after.total[node];
    if (before) this.before += before.total[node];
  }

  /**
   * Adds the weight during which a node was running. In a reversed tree, only the stacks through a descendant may be asked for.
   * @param {WeightedTree} source
   * @param {number} node
   * @param {number} [through]
   */
  addSelf({ tree, weights: { after, before } }, node, through = node) {
    if (tree.reversed ? tree.parent[node] !== 0 : through !== node) return;
    this.selfAfter += tree.reversed ? after.total[through] : after.own[node];
    if (before) this.selfBefore += tree.reversed ? before.total[through] : before.own[node];
  }
}

/**
 * @param {Weights} weights
 * @param {(side: Side) => Side} change
 * @returns {Weights}
 */
export function mapSides({ after, before, values, waits }, change) {
  const changed = values?.map(change);
  return { after: changed?.find((_, at) => values?.[at] === after) ?? change(after), before: before && change(before), values: changed, waits: waits && change(waits) };
}

/**
 * The same tree, in which only some stacks have weight.
 * @param {WeightedTree} source
 * @param {Uint8Array} kept By the node at which they end.
 * @returns {WeightedTree}
 */
export function onlyStacks({ tree, weights }, kept) {
  return { tree, weights: mapSides(weights, ({ own }) => {
    const side = emptySide(own.length, false);
    for (let node = 0; node < own.length; node++) side.own[node] = own[node] * kept[node];
    sumTotals(tree, side);
    return side;
  }) };
}

/**
 * A copy without some functions. Their callees and their own weight go to their callers, so siblings may then share a name.
 * @param {WeightedTree} source
 * @param {Set<number>} hidden Their nodes.
 * @returns {WeightedTree}
 */
export function withoutFunctions({ tree, weights }, hidden) {
  const copyOf = new Int32Array(tree.name.length), kept = [0];
  for (let node = 1; node < copyOf.length; node++) copyOf[node] = hidden.has(node) ? copyOf[tree.parent[node]] : kept.push(node) - 1;
  const [name, parent, end] = [0, 1, 2].map(() => new Int32Array(kept.length));
  kept.forEach((node, copy) => {
    name[copy] = tree.name[node];
    parent[copy] = copy ? copyOf[tree.parent[node]] : -1;
  });
  const copySide = (/** @type {Side} */ { total, own, start }) => {
    const side = emptySide(kept.length, start.length > 0);
    kept.forEach((node, copy) => (side.total[copy] = total[node]));
    if (start.length) kept.forEach((node, copy) => (side.start[copy] = start[node]));
    own.forEach((weight, node) => (side.own[copyOf[node]] += weight));
    return side;
  };
  const copy = { ...tree, name, parent, end, isTip: new Uint8Array(kept.length), originals: kept, copies: copyOf };
  tree.isTip.forEach((isTip, node) => (copy.isTip[copyOf[node]] |= isTip));
  findEnds(copy);
  return { tree: copy, weights: mapSides(weights, copySide) };
}

/**
 * Marks the nodes that belong to a waker. A `--` parts them from the thread that waited, as in flame/model/graph.c.
 * @param {WeightedTree} source
 */
export function findWakers({ tree, weights }) {
  const wakers = new Uint8Array(tree.name.length);
  const leads = (/** @type {number} */ node) => Number(wakers[node] || tree.names[tree.name[node]].text === "--");
  const goesOn = (/** @type {number} */ node) => tree.end[node] > node + 1 && !weights.after.own[node] && !weights.before?.own[node];
  if (tree.reversed) for (let node = wakers.length - 1; node > 0; node--) wakers[node] = goesOn(node) ? leads(node + 1) : 0;
  else for (let node = 1; node < wakers.length; node++) wakers[node] = leads(tree.parent[node]);
  return wakers;
}
