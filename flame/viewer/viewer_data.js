// Unpacks what flame/svg/viewer_data.c embeds.
import { Frame } from "./tree.js";

/**
 * @typedef {object} Name
 * @property {string} text Without its tag.
 * @property {string} tag
 * @property {string} key What siblings sort by.
 * @property {string[]} labels From the longest to the shortest.
 * @property {string} color
 * @property {string} wakerColor
 * @property {Element} [markup] What --nameattr gave it.
 */

/**
 * @typedef {"title" | "subtitle" | "nameType" | "sort" | "diffBy" | "diffWidth" | "countName"} TextKey
 * @typedef {"width" | "rowHeight" | "minWidth" | "minWidthIsPercent" | "factor" | "inverted" | "chart" | "negate"} SettingKey
 * @typedef {"showsWakers" | "grew" | "shrank" | "differential" | "unit" | "after" | "before" | "total" | "vanished"} GraphKey
 * @typedef {"samples" | "estimated" | "leftOut" | "names" | "branches"} CountKey
 * @typedef {Record<TextKey, string> & Record<SettingKey | GraphKey | CountKey, number> & {
 *   legend: [string, number][], extras: [number, string, string, string][] }} Description
 * @typedef {{ info: Description, names: Name[], root: Frame }} Profile
 */

class Reader {
  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  /** @param {number} count */
  lines(count) {
    const start = this.at;
    for (let i = 0; i < count; i++) this.at = this.bytes.indexOf(10, this.at) + 1;
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(this.bytes.subarray(start, this.at)).split("\n");
  }

  number() {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  /** All the numbers that are left. */
  numbers() {
    const values = new Float64Array(this.bytes.length);
    for (let i = 0; this.at < this.bytes.length; i++) values[i] = this.number();
    return values;
  }
}

/** @param {number} color */
export function cssColor(color) {
  return `#${color.toString(16).padStart(6, "0")}`;
}

/**
 * @param {Reader} reader
 * @param {Description} info
 */
function readNames(reader, info) {
  const lines = reader.lines(info.names * 3).map((line) => line.replace(/[^\t -~\xa0-\uffff]/g, "\ufffd"));
  /** @type {Name[]} */
  const names = [];
  for (let id = 0; id < info.names; id++) {
    const labels = lines.slice(id * 3, id * 3 + 3);
    for (const i of [1, 2]) if (labels[i].startsWith(";")) labels[i] = labels[i - 1].slice(-labels[i].slice(1));
    const tag = String.fromCharCode(reader.number()).replace("\0", "");
    const color = cssColor(reader.number());
    const wakerColor = info.showsWakers ? cssColor(reader.number()) : color;
    names.push({ text: labels[0], tag, key: tag ? `${labels[0]}_[${tag}]` : labels[0], labels, color, wakerColor });
  }
  for (const [id, color, attributes, title] of info.extras) {
    if (color) names[id].color = names[id].wakerColor = color;
    const xml = `<a xmlns:xlink="http://www.w3.org/1999/xlink"${attributes}>${title}</a>`;
    if (attributes || title) names[id].markup = new DOMParser().parseFromString(xml, "text/xml").documentElement;
  }
  return names;
}

/**
 * @param {Reader} reader
 * @param {Description} info
 * @param {Name[]} names
 */
function readTree(reader, info, names) {
  const color = info.legend.length ? "#c8c8c8" : (names[0]?.color ?? "#c8c8c8");
  const root = new Frame({ text: "all", tag: "", key: "", labels: ["all"], color, wakerColor: color }, null);
  const numbers = reader.numbers();
  const columns = info.differential ? 2 : 1;
  // A branch is its depth, its length, its weights and its names. Branch 0 stands for the root.
  const namesAt = 2 + columns * (info.chart ? 3 : 2);
  const [starts, ends, firstChildren, siblings] = Array.from({ length: 4 }, () => new Int32Array(info.branches + 1));
  const endingAt = [0];
  for (let branch = 1, at = 0; branch <= info.branches; at += namesAt + numbers[at + 1], branch++) {
    const parent = endingAt[numbers[at]];
    starts[branch] = at;
    ends[branch] = numbers[at] + numbers[at + 1];
    siblings[branch] = firstChildren[parent];
    firstChildren[parent] = endingAt[ends[branch]] = branch;
  }

  const make = (/** @type {Frame} */ parent, /** @type {number} */ branch) => {
    const at = starts[branch];
    const frame = new Frame(names[numbers[at + namesAt + parent.depth - numbers[at]]], parent);
    const before = (/** @type {number} */ place) => (info.differential ? numbers[place + 1] : 0);
    frame.branch = branch;
    frame.expand = expand;
    frame.after = numbers[at + 2];
    frame.before = before(at + 2);
    frame.selfAfter = frame.depth === ends[branch] ? numbers[at + 2 + columns] : 0;
    frame.selfBefore = frame.depth === ends[branch] ? before(at + 2 + columns) : 0;
    frame.startAfter = info.chart ? numbers[at + 2 + 2 * columns] : 0;
    frame.startBefore = info.chart ? before(at + 2 + 2 * columns) : 0;
  };
  const expand = (/** @type {Frame} */ frame) => {
    if (frame.depth < ends[frame.branch]) return make(frame, frame.branch);
    for (let child = firstChildren[frame.branch]; child; child = siblings[child]) make(frame, child);
    frame.made.reverse();
  };
  return Object.assign(root, { after: info.after, before: info.before, expand });
}

/** @param {string} base64 */
async function readerOf(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Reader(new Uint8Array(await new Response(stream).arrayBuffer()));
}

/**
 * @param {DOMStringMap} parts
 * @returns {Promise<Profile>}
 */
export async function unpack(parts) {
  const [reader, tree] = await Promise.all([readerOf(parts.names ?? ""), readerOf(parts.tree ?? "")]);
  const info = JSON.parse(reader.lines(1)[0]);
  const names = readNames(reader, info);
  return { info, names, root: readTree(tree, info, names) };
}
