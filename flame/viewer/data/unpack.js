// Unpacks what flame/svg/viewer_data.c embeds.
import { Name } from "./name.js";
import { readTree } from "./read_tree.js";

const ROOT_GREY = 0xc8c8c8;

/**
 * @typedef {"title" | "subtitle" | "origin" | "nameType" | "sort" | "diffBy" | "diffWidth" | "countName" | "doubts"} TextKey
 * @typedef {"width" | "rowHeight" | "minWidth" | "minWidthIsPercent" | "factor" | "inverted" | "chart" | "negate" | "reverse"} SettingKey
 * @typedef {"showsWakers" | "showsWaits" | "hasPlaces" | "grew" | "shrank" | "differential" | "unit" | "after" | "before" | "total" | "vanished"} GraphKey
 * @typedef {"samples" | "estimated" | "leftOut" | "names" | "frames" | "stacks"} CountKey
 * @typedef {"beforeScale" | "noise" | "drift"} PairingKey These and the runs are as in lib/profile/origin.h, in the unit of the embedded data.
 * @typedef {{ start: number, slice: number, cells: number, rows: number, caption: string }} Grid A timeline's cells, in microseconds.
 * @typedef {{ valueName: string, title?: string, countName: string } & Record<"unit" | "after" | "samples" | "estimated", number>} Value
 * @typedef {Record<TextKey, string> & Record<SettingKey | GraphKey | CountKey | PairingKey, number> & {
 *   legend: [string, number][], extras: [number, string, string, string][], timeline?: Grid, runs: number[], inKernel: number[],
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
  text(count) {
    const start = this.at;
    for (let i = 0; i < count; i++) this.at = this.bytes.indexOf(10, this.at) + 1;
    return new TextDecoder("utf-8", { ignoreBOM: true }).decode(this.bytes.subarray(start, this.at));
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

/**
 * @param {Reader} reader
 * @param {Description} info
 */
function readNames(reader, info) {
  const step = info.hasPlaces ? 5 : 3;
  const lines = reader.text(info.names * step).replace(/[^\t\n -~\xa0-\uffff]/g, "\ufffd").split("\n");
  /** @type {Name[]} */
  const names = [];
  for (let id = 0; id < info.names; id++) {
    const at = id * step, labels = [lines[at], lines[at + 1], lines[at + 2]];
    for (let i = 1; i < 3; i++) if (labels[i][0] === ";") labels[i] = labels[i - 1].slice(-labels[i].slice(1));
    const tag = reader.number(), color = reader.number();
    const colors = [color, info.showsWakers || info.showsWaits ? reader.number() : color, info.packageColors?.[id] ?? 0];
    names.push(new Name(labels, info.hasPlaces ? lines[at + 3] : "", info.hasPlaces ? lines[at + 4] : "", tag ? String.fromCharCode(tag) : "", colors));
  }
  for (const id of info.inKernel) Object.assign(names[id], { tag: "k", key: `${names[id].text}_[k]` });
  for (const [id, color, attributes, title] of info.extras) {
    if (color) names[id].colors[0] = color;
    const xml = `<a xmlns:xlink="http://www.w3.org/1999/xlink"${attributes}>${title}</a>`;
    if (attributes || title) names[id].markup = new DOMParser().parseFromString(xml, "text/xml").documentElement;
    names[id].link = names[id].markup?.getAttribute("xlink:href");
  }
  const color = info.legend.length ? ROOT_GREY : (names[0]?.color ?? ROOT_GREY);
  names.push(Object.assign(new Name(["all"], "", "", "", [color, color, ROOT_GREY]), { key: "" }));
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
  const findings = JSON.parse(reader.text(1));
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
  const [reader, found] = await Promise.all([readerOf(parts.names ?? ""), parts.findings ? readerOf(parts.findings) : null]);
  /** @type {Description} */
  const info = JSON.parse(reader.text(1));
  const { tree, sides } = readTree(parts.tree ?? "", info, readNames(reader, info));
  const values = info.values?.map((value, i) => ({ info: { ...info, ...value }, tree, weights: { after: sides[i], before: null, values: sides } }));
  const findings = found ? readFindings(found) : [];
  const hotLines = parts.source && JSON.parse((await readerOf(parts.source)).text(1));
  if (values) return { ...values[0], values, findings, hotLines };
  const profile = { info, tree, weights: { after: sides[0], before: sides[1] ?? null }, findings, hotLines };
  if (info.negate) swapSides(profile);
  return profile;
}
