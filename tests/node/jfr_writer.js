// Writes small chunks of Java Flight Recorder's format.
const { join } = require("./writers");

function number(value) {
  const bytes = [];
  for (value = BigInt.asUintN(64, BigInt(value)); value > 127n && bytes.length < 8; value >>= 7n) bytes.push(Number(value & 127n) | 128);
  return Buffer.from([...bytes, Number(value)]);
}

/** Numbers and strings become JFR's, an array gets its count, and a buffer stays as it is. */
function encode(value) {
  if (Buffer.isBuffer(value)) return value;
  if (typeof value === "string") return join(number(3), number(Buffer.byteLength(value)), Buffer.from(value));
  return Array.isArray(value) ? Buffer.concat([number(value.length), ...value.map(encode)]) : number(value);
}
const fields = (...values) => Buffer.concat(values.map(encode));

/** The size is padded to four bytes, as the JDK pads it. */
function event(...values) {
  const body = fields(...values), size = body.length + 4;
  return join(Buffer.from([size | 128, (size >> 7) | 128, (size >> 14) | 128, size >> 21]), body);
}

// Each field is NAME:TYPE. A * marks a key into a pool, and [] an array.
const SAMPLE = "startTime:long eventThread:*java.lang.Thread stackTrace:*jdk.types.StackTrace";
const TYPES = {
  long: "", int: "", boolean: "", double: "", "java.lang.String": "",
  "java.lang.Thread": "osName:java.lang.String osThreadId:long javaName:java.lang.String javaThreadId:long",
  "java.lang.Class": "name:*jdk.types.Symbol",
  "jdk.types.Symbol": "string:java.lang.String",
  "jdk.types.FrameType": "description:java.lang.String",
  "jdk.types.ThreadState": "name:java.lang.String",
  "jdk.types.Method": "type:*java.lang.Class name:*jdk.types.Symbol",
  "jdk.types.StackFrame": "method:*jdk.types.Method lineNumber:int type:*jdk.types.FrameType",
  "jdk.types.StackTrace": "truncated:boolean frames:[]jdk.types.StackFrame",
  "jdk.ExecutionSample": `${SAMPLE} state:*jdk.types.ThreadState`,
  "profiler.WallClockSample": `${SAMPLE} samples:int timeSpan:long`,
  "jdk.ObjectAllocationSample": `${SAMPLE} objectClass:*java.lang.Class weight:long`,
  "jdk.ObjectAllocationInNewTLAB": `${SAMPLE} allocationSize:long tlabSize:long`,
  "jdk.JavaMonitorEnter": `${SAMPLE} duration:long`,
  "jdk.ThreadPark": `${SAMPLE} duration:long`,
  "jdk.ActiveSetting": "name:java.lang.String value:java.lang.String",
  "jdk.JVMInformation": "pid:long",
};

function metadata(types, id) {
  const texts = [];
  const text = (value) => (texts.includes(String(value)) ? texts.indexOf(String(value)) : texts.push(String(value)) - 1);
  const element = (kind, attributes, children = []) =>
    fields(text(kind), Object.entries(attributes).map(([key, value]) => fields(text(key), text(value))), children);
  const field = (spec) => {
    const [, name, array, key, type] = spec.match(/(\w+):(\[\])?(\*)?(.*)/);
    return element("field", { name, class: id(type), ...(key && { constantPool: true }), ...(array && { dimension: 1 }) });
  };
  const classes = Object.entries(types).map(([name, specs]) => element("class", { name, id: id(name) }, specs.split(" ").filter(Boolean).map(field)));
  const root = element("root", {}, [element("metadata", {}, classes)]);
  return event(0, 0, 0, 1, texts, root);
}

/** EVENTS are [TYPE, ...values]. POOLS has, for each type, a list of [KEY, ...values]. START is in seconds since 1970. */
function chunk({ events, pools, types = {}, start = 1700000000, ticksPerSecond = 1000, isJdk = false, firstId = 20, isOpen = false, seconds = 0 }) {
  const all = { ...TYPES, ...(isJdk && { "jdk.types.Module": "name:*jdk.types.Symbol" }), ...types };
  const id = (name) => firstId + Object.keys(all).indexOf(name);
  const before = Buffer.concat([metadata(all, id), ...events.map(([type, ...values]) => event(id(type), ...values))]);
  const last = event(1, 0, 0, 0, 1, Object.entries(pools).map(([type, entries]) => fields(id(type), entries.map((entry) => fields(...entry)))));
  const header = Buffer.alloc(68);
  header.write("FLR\0\0\x02");
  [68 + before.length + last.length, 68 + before.length, 68, BigInt(start) * 10n ** 9n, BigInt(seconds) * 10n ** 9n, 5000, ticksPerSecond]
    .forEach((value, i) => header.writeBigUInt64BE(BigInt(value), 8 + 8 * i));
  header[64] = Number(isOpen);
  return Buffer.concat([header, before, last]);
}

module.exports = { chunk, fields, SAMPLE, TYPES };
