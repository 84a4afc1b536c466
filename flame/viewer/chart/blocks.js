// What is drawn of a lane in a range, by the rules of flame/chart/blocks.c.

/** @typedef {import("./lanes.js").Lanes} Lanes */

/** A frame, or several thin ones in one row. */
export class Block {
  start = 0.5;
  end = 0.5;
  /** The time in its frames, without the gaps in and between them. */
  covered = 0.5;
  frames = 0;
  /** The function that has most of that time, or -1 if none clearly does. */
  name = -1;
  /** Its segments, LAST included. */
  first = 0;
  last = 0;

  /** The share of it that is not gaps. */
  get fullness() {
    return this.end > this.start ? this.covered / (this.end - this.start) : 1;
  }
}

class Row {
  /** @param {number} thin Frames that are shorter are merged. */
  constructor(thin) {
    this.thin = thin;
    /** @type {Block[]} */
    this.blocks = [];
    /** The thin frames since the last full cell. */
    this.cell = new Block();
    /** The cell's function has at least this much of its time. */
    this.lead = 0.5;
    /** Whether the last block is made of cells, and so may take more. */
    this.isOpen = false;
  }

  closeCell() {
    const { cell } = this, last = this.blocks[this.blocks.length - 1];
    if (!cell.frames) return;
    if (cell.frames > 1 && this.lead <= cell.covered / 2) cell.name = -1;
    if (this.isOpen && cell.start - last.end <= this.thin / 2 && last.name === cell.name && Math.abs(last.fullness - cell.fullness) < 0.4) {
      last.end = cell.end;
      last.last = cell.last;
      last.covered += cell.covered;
      last.frames += cell.frames;
      cell.frames = 0;
    } else {
      this.blocks.push(cell);
      this.cell = new Block();
    }
    this.isOpen = true;
  }

  /**
   * @param {Lanes} lanes
   * @param {number} first
   * @param {number} last
   * @param {number} name
   */
  add(lanes, first, last, name) {
    const start = lanes.starts[first], end = lanes.ends[last], isWide = end - start >= this.thin;
    const length = lanes.coveredBefore[last + 1] - lanes.coveredBefore[first];
    if (isWide || start - this.cell.end > this.thin / 2 || this.cell.end - this.cell.start >= this.thin) this.closeCell();
    const { cell } = this;
    if (!cell.frames++) {
      cell.start = start;
      cell.first = first;
      cell.name = name;
      cell.covered = this.lead = 0;
    }
    cell.end = end;
    cell.last = last;
    cell.covered += length;
    // This is Boyer and Moore's majority vote, with time for votes.
    this.lead += cell.name === name ? length : -length;
    if (this.lead < 0) {
      this.lead = -this.lead;
      cell.name = name;
    }
    if (!isWide) return;
    this.isOpen = false;
    this.closeCell();
    this.isOpen = false;
  }
}

/**
 * The blocks of the rows from TOP up to BOTTOM, by row. The cost follows those rows, and not the lane's depth.
 * @param {Lanes} lanes
 * @param {number[]} segments The first and the end.
 * @param {number} thin
 * @param {number} top
 * @param {number} bottom
 */
export function findBlocks(lanes, [first, end], thin, top, bottom) {
  const { nodes, depths, tree: { parent, name } } = lanes;
  const rows = Array.from({ length: bottom - top }, () => new Row(thin));
  const path = new Int32Array(rows.length), names = new Int32Array(rows.length), since = new Int32Array(rows.length);
  let open = 0;
  const closeFrom = (/** @type {number} */ row, /** @type {number} */ at) => {
    for (; open > row; open--) rows[open - 1].add(lanes, since[open - 1], at - 1, names[open - 1]);
  };
  for (let at = first; at < end; at++) {
    let node = nodes[at], row = depths[node] - 1 - top;
    for (; row >= rows.length; row--) node = parent[node];
    const depth = Math.max(row + 1, 0);
    closeFrom(at > first && lanes.follows(at) ? depth : 0, at);
    for (; row >= 0 && (row >= open || path[row] !== node); row--, node = parent[node]) {
      closeFrom(row, at);
      path[row] = node;
      names[row] = name[node];
      since[row] = at;
    }
    open = depth;
  }
  closeFrom(0, end);
  return rows.map((row) => (row.closeCell(), row.blocks));
}

/**
 * How many rows a lane has in a range, and how many of them hold at least THIN and a fiftieth of its time.
 * @param {Lanes} lanes
 * @param {number[]} segments The first and the end.
 * @param {number} thin
 */
export function countRows({ nodes, depths, starts, ends }, [first, end], thin) {
  const times = [0];
  for (let at = first; at < end; at++) {
    const depth = depths[nodes[at]];
    while (times.length <= depth) times.push(0);
    times[depth] += ends[at] - starts[at];
  }
  const least = Math.max(thin, times.reduce((sum, time) => sum + time) / 50);
  let worthy = times.length - 1;
  for (let time = 0; worthy > 1 && (time += times[worthy]) < least; ) worthy--;
  return { all: times.length - 1, worthy };
}
