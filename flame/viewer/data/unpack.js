// Unpacks what flame/svg/viewer_data.c embeds.
import { readTree } from "./read_tree.js";
import { withoutTier } from "./tiers.js";

/**
 * @typedef {object} Name
 * @property {string} text Without its tag.
 * @property {string} tag
 * @property {string} key What siblings sort by.
 * @property {string} library Empty if the name has none, as is the next.
 * @property {string} source A file and a line.
 * @property {string[]} labels The function alone. From the longest to the shortest.
 * @property {string} color
 * @property {string} secondColor As a waker, or where it mostly waits.
 * @property {string} packageColor
  * @property {Name} [untiered] The function that it is a JIT tier of, if its text marks one.
 * @property {Element} [markup] What --nameattr gave it.
 * @property {string | null} [link]
 */

/**
 * @typedef {"title" | "subtitle" | "origin" | "nameType" | "sort" | "diffBy" | "diffWidth" | "countName" | "doubts"} TextKey
 * @typedef {"width" | "rowHeight" | "minWidth" | "minWidthIsPercent" | "factor" | "inverted" | "chart" | "negate" | "reverse"} SettingKey
 * @typedef {"showsWakers" | "showsWaits" | "hasPlaces" | "grew" | "shrank" | "differential" | "unit" | "after" | "before" | "total" | "vanished"} GraphKey
 * @typedef {"samples" | "estimated" | "leftOut" | "names" | "frames" | "stacks"} CountKey
 * @typedef {"beforeScale" | "noise" | "drift"} PairingKey These and the runs are as in lib/profile/origin.h, in the unit of the embedded data.
 * @typedef {{ start: number, slice: number, cells: number, rows: number, caption: string }} Grid A timeline's cells, in microseconds.
 * @typedef {{ valueName: string, title?: string, countName: string } & Record<"unit" | "after" | "samples" | "estimated", number>} Value
 * @typedef {Record<TextKey, string> & Record<SettingKey | GraphKey | CountKey | PairingKey, number> & {
 *   legend: [string, number][], extras: [number, string, string, string][], timeline?: Grid, runs: number[],
 *   values?: Value[], valueName?: string, times?: string, packages?: [string, number][], packageColors?: number[], colors?: string,
 *   waits?: number[] }} Description
 * @typedef {{ kind: string, text: string, evidence: string, nodes: Set<number> }} Finding
 * @typedef {Record<"function" | "file" | "self" | "total", string> & {
 *   isNewer: boolean, names: number[], lines: [number, string, string, string][] }} Listing
 * @typedef {Record<"leastPercent" | "mostFunctions" | "mostLines", number> & { listings: Listing[] }} HotLines
 * @typedef {{ info: Description, values?: Profile[], findings?: Finding[], hotLines?: HotLines } & import("./call_tree.js").WeightedTree} Profile
 *   With several values, it has the profile of each.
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
  const step = info.hasPlaces ? 5 : 3;
  const lines = reader.lines(info.names * step).map((line) => line.replace(/[^\t -~\xa0-\uffff]/g, "\ufffd"));
  /** @type {Name[]} */
  const names = [];
  for (let id = 0; id < info.names; id++) {
    const labels = lines.slice(id * step, id * step + 3), [before = "", after = ""] = lines.slice(id * step + 3, (id + 1) * step);
    const text = before + labels[0] + after;
    for (const i of [1, 2]) if (labels[i].startsWith(";")) labels[i] = labels[i - 1].slice(-labels[i].slice(1));
    const tag = String.fromCharCode(reader.number()).replace("\0", "");
    const color = cssColor(reader.number());
    const secondColor = info.showsWakers || info.showsWaits ? cssColor(reader.number()) : color;
    const packageColor = cssColor(info.packageColors?.[id] ?? 0);
    names.push({ text, tag, key: tag ? `${text}_[${tag}]` : text, library: before.slice(0, -1), source: after.slice(1), labels, color, secondColor, packageColor });
    const plain = withoutTier(labels[0]);
    if (plain !== labels[0]) names[id].untiered = { ...names[id], text: before + plain + after, labels: labels.map(withoutTier) };
  }
  for (const [id, color, attributes, title] of info.extras) {
    if (color) names[id].color = color;
    const xml = `<a xmlns:xlink="http://www.w3.org/1999/xlink"${attributes}>${title}</a>`;
    if (attributes || title) names[id].markup = new DOMParser().parseFromString(xml, "text/xml").documentElement;
    names[id].link = names[id].markup?.getAttribute("xlink:href");
  }
  const color = info.legend.length ? "#c8c8c8" : (names[0]?.color ?? "#c8c8c8");
  names.push({ text: "all", tag: "", key: "", library: "", source: "", labels: ["all"], color, secondColor: color, packageColor: "#c8c8c8" });
  return names;
}

/** @param {string} base64 */
export async function readerOf(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
  return new Reader(new Uint8Array(await new Response(stream).arrayBuffer()));
}

/**
 * Reads what flame/svg/findings_data.h describes.
 * @param {Reader} reader
 */
function readFindings(reader) {
  /** @type {Finding[]} */
  const findings = JSON.parse(reader.lines(1)[0]);
  for (const finding of findings) finding.nodes = new Set();
  for (let node = 0; reader.at < reader.bytes.length; ) {
    node += reader.number();
    for (let bits = reader.number(), at = 0; bits; bits >>>= 1, at++) if (bits & 1) findings[at].nodes.add(node);
  }
  return findings;
}

/**
 * --negate says that the input's sides were swapped. This swaps them back, so that the rest of the viewer need not know.
 * @param {Profile} profile
 */
function swapSides({ info, weights }) {
  if (!weights.before) return;
  [weights.after, weights.before] = [weights.before, weights.after];
  [info.after, info.before] = [info.before, info.after];
  info.runs.reverse();
  info.drift = 1 / info.drift;
  info.diffWidth = { after: "before", before: "after" }[info.diffWidth] ?? info.diffWidth;
}

/**
 * @param {DOMStringMap} parts
 * @returns {Promise<Profile>}
 */
export async function unpack(parts) {
  const reader = await readerOf(parts.names ?? "");
  /** @type {Description} */
  const info = JSON.parse(reader.lines(1)[0]);
  const { tree, sides } = readTree(parts.tree ?? "", info, readNames(reader, info));
  const values = info.values?.map((value, i) => ({ info: { ...info, ...value }, tree, weights: { after: sides[i], before: null, values: sides } }));
  const findings = parts.findings ? readFindings(await readerOf(parts.findings)) : [];
  const hotLines = parts.source && JSON.parse((await readerOf(parts.source)).lines(1)[0]);
  if (values) return { ...values[0], values, findings, hotLines };
  const profile = { info, tree, weights: { after: sides[0], before: sides[1] ?? null }, findings, hotLines };
  if (info.negate) swapSides(profile);
  return profile;
}
