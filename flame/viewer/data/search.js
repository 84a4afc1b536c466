// Which names a search finds, and where they are in the call tree.

/** @typedef {import("./name.js").Name} Name */

/** What a pattern reads in another way than plain text does. */
const SPECIAL = /[\\^$.*+?()[\]{}|]/;
/** The source that py-spy or rbspy puts after a function, as in lib/frames/spelling.c. */
const PROFILER_SOURCE = / \((?:.*\.\w+|<.*>):\d+\)$| - .*\.\w+:\d+$/;
const POSIX_CLASSES = new Map(Object.entries({ alpha: "A-Za-z", digit: "\\d", alnum: "A-Za-z\\d", upper: "A-Z", lower: "a-z", xdigit: "\\dA-Fa-f",
  space: "\\s", blank: " \\t", punct: "!-/:-@[-`{-~", graph: "!-~", print: " -~", cntrl: "\\0-\\x1f" }));

/** @extends {Set<Name>} */
export class Found extends Set {
  /** `a name`, `a pattern` or `text`: how the search was read. Empty if it has only one reading. */
  readAs = "";
}

/**
 * A test that sees the forms of a name that `foldtop --focus` sees, in lib/frames/pattern.c. Throws if the text is no pattern.
 * @param {string} text
 * @param {boolean} ignoreCase
 * @returns {(name: Name) => boolean}
 */
function patternTest(text, ignoreCase) {
  const pattern = new RegExp(text.replace(/\[:(\w+):\]/g, (all, name) => POSIX_CLASSES.get(name) ?? all), ignoreCase ? "i" : "");
  if (text.includes("_\\[")) return (name) => pattern.test(name.key);
  const sees = (/** @type {Name} */ { text: whole, labels: [own] }) =>
    pattern.test(whole) || (own !== whole && pattern.test(own)) || (own.includes(" ") && pattern.test(own.replace(PROFILER_SOURCE, "")));
  return (name) => sees(name) || Boolean(name.untiered && sees(name.untiered));
}

/**
 * A whole name, label or library is taken literally, so that a pasted one finds itself. Other text is a pattern or, if that finds
 * nothing, a part of a name. Throws if it finds nothing and is no pattern.
 * @param {Name[]} names
 * @param {string} text
 * @param {boolean} ignoreCase
 */
export function findNames(names, text, ignoreCase) {
  const fold = (/** @type {string} */ any) => (ignoreCase ? any.toLowerCase() : any);
  const functions = names.slice(0, -1), trimmed = text.trim() || text, wanted = fold(trimmed), isSpecial = SPECIAL.test(text);
  const find = (/** @type {(name: Name) => unknown} */ test, /** @type {string} */ readAs) =>
    Object.assign(new Found(functions.filter(test)), { readAs: isSpecial ? readAs : "" });
  // A label that was cut ends in one of these marks.
  const literal = wanted.replace(/(?<=.)(\u2026|\.\.)$/, ""), holds = (/** @type {string} */ form) => fold(form).includes(literal);
  const holdsText = (/** @type {Name} */ name) => holds(name.text) || (name.untiered && holds(name.untiered.text)) || name.labels.some(holds) || name.key === trimmed;
  // The short label of V8's `RegExp: a|b` is `a|b`, which is no reason to take that for a name.
  const is = (/** @type {string} */ form) => fold(form) === wanted, takesLabels = !/\w\|\w/.test(text);
  const isWhole = (/** @type {Name} */ name) => is(name.key) || is(name.text) || is(name.library) || is(name.labels[0]) || (takesLabels && name.labels.some(is));
  if ((isSpecial || trimmed !== text) && functions.some(isWhole)) return find(holdsText, "a name");
  let found, problem;
  try {
    found = find(patternTest(text, ignoreCase), "a pattern");
    if (!found.size && trimmed !== text) found = find(patternTest(trimmed, ignoreCase), "a pattern");
  } catch (error) {
    problem = error;
  }
  // `operator|` and a cut label are patterns too, but find what was not meant.
  const isDoubtful = !found?.size || literal !== wanted || trimmed.endsWith("|");
  const held = isDoubtful ? find(holdsText, "text") : null;
  if (held?.size) return held;
  if (!found) throw problem;
  return found;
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
