// Unpacks what flame/payload.c embeds.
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
  const path = [new Frame({ text: "all", tag: "", key: "", labels: ["all"], color, wakerColor: color }, null)];
  path[0].after = info.after;
  path[0].before = info.before;
  const pair = () => [reader.number(), info.differential ? reader.number() : 0];
  for (let i = 0; i < info.branches; i++) {
    const from = reader.number();
    const to = from + reader.number();
    const total = pair();
    const self = pair();
    const start = info.chart ? pair() : [0, 0];
    for (let depth = from; depth < to; depth++) {
      const frame = (path[depth + 1] = new Frame(names[reader.number()], path[depth]));
      frame.after = total[0];
      frame.before = total[1];
      frame.startAfter = start[0];
      frame.startBefore = start[1];
    }
    path[to].selfAfter = self[0];
    path[to].selfBefore = self[1];
  }
  return path[0];
}

/**
 * @param {string} base64
 * @returns {Promise<Profile>}
 */
export async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Response(packed).body?.pipeThrough(new DecompressionStream("gzip"));
  const reader = new Reader(new Uint8Array(await new Response(stream).arrayBuffer()));
  const info = JSON.parse(reader.lines(1)[0]);
  const names = readNames(reader, info);
  return { info, names, root: readTree(reader, info, names) };
}
