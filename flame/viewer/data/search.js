// Which names a search finds, and where they are in the call tree.

/** @typedef {import("./unpack.js").Name} Name */

/**
 * Text that a name or a label holds is taken literally, so a pasted name finds itself. Other text is a regular expression.
 * Throws if it is neither.
 * @param {Name[]} names
 * @param {string} text
 * @param {boolean} ignoreCase
 */
export function findNames(names, text, ignoreCase) {
  const fold = (/** @type {string} */ any) => (ignoreCase ? any.toLowerCase() : any);
  // A label that was cut ends in one of these marks.
  const literal = fold(text.replace(/(?<=.)(\u2026|\.\.)$/, ""));
  const holds = (/** @type {string} */ label) => fold(label).includes(literal);
  const functions = names.slice(0, -1);
  const found = functions.filter((name) => holds(name.text) || (name.untiered && holds(name.untiered.text)) || name.labels.some(holds) || name.key === text);
  if (found.length) return new Set(found);
  const pattern = new RegExp(text, ignoreCase ? "i" : "");
  return new Set(functions.filter((name) => pattern.test(name.text) || (name.untiered && pattern.test(name.untiered.text))));
}

/**
 * A search that finds one function and no other.
 * @param {string} text
 */
export function exactSearch(text) {
  return `^${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`;
}

export class Hits {
  /**
   * @param {import("./call_tree.js").CallTree} tree
   * @param {Set<Name>} names
   * @param {import("./call_tree.js").Weights} [weights] A node that has none of them is no match, as it did not run in the time that is shown.
   * @param {Set<number>} [chosen] Nodes of the embedded tree that match in place of the names.
   */
  constructor(tree, names, weights, chosen) {
    const ran = (/** @type {number} */ node) => !weights || weights.after.total[node] || weights.before?.total[node];
    this.tree = tree;
    this.names = names;
    this.chosen = chosen;
    const isFound = Uint8Array.from(tree.names, (name) => Number(names.has(name))), nodes = tree.name.length;
    /** By node: the first match from that node on. */
    this.next = new Int32Array(nodes + 1).fill(nodes, nodes);
    const matches = (/** @type {number} */ node) => (chosen ? chosen.has(tree.originals?.[node] ?? node) : isFound[tree.name[node]]);
    for (let node = nodes; node--; ) this.next[node] = matches(node) && ran(node) ? node : this.next[node + 1];
    /** By node: whether it or an ancestor matches. */
    this.atOrAbove = new Uint8Array(nodes);
    for (let node = this.next[0]; node < nodes; node = this.next[tree.end[node]]) this.atOrAbove.fill(1, node, tree.end[node]);
  }

  /** @param {{ name: Name, nodes: number[] }} frame */
  has({ name, nodes }) {
    return this.chosen ? nodes.some((node) => this.next[node] === node) : this.names.has(name);
  }

  /** @param {number} node */
  isAtOrBelow(node) {
    return this.next[node] < this.tree.end[node];
  }

  /**
   * Visits the matches in a node's subtree, less those under another.
   * @param {number} top
   * @param {(node: number) => void} visit
   */
  forOutermost(top, visit) {
    for (let node = this.next[top]; node < this.tree.end[top]; node = this.next[this.tree.end[node]]) visit(node);
  }
}
