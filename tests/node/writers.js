// Small writers of perf.data and ELF, for what cannot be recorded on the machine that runs the tests.
const join = (...parts) => Buffer.concat(parts.flat(Infinity));
const pad = (bytes, unit = 8) => join(bytes, Buffer.alloc((unit - (bytes.length % unit)) % unit));
const text = (string) => pad(Buffer.from(`${string}\0`));

function numbers(bigEndian) {
  const sized = (size) => (...values) =>
    join(values.flat().map((value) => {
      const bytes = Buffer.alloc(8);
      bytes.writeBigUInt64LE(BigInt.asUintN(64, BigInt(value)));
      return bigEndian ? bytes.subarray(0, size).reverse() : bytes.subarray(0, size);
    }));
  return { u8: sized(1), u16: sized(2), u32: sized(4), u64: sized(8) };
}

const KERNEL = -128n, USER = -512n, DEFERRED = -640n;
const SAMPLE = { IP: 1, TID: 2, TIME: 4, READ: 0x10, CHAIN: 0x20, PERIOD: 0x100, RAW: 0x400, BRANCHES: 0x800, REGS: 0x1000, STACK: 0x2000, IDENTIFIER: 0x10000 };
const ALWAYS = SAMPLE.IDENTIFIER | SAMPLE.IP | SAMPLE.TID | SAMPLE.TIME | SAMPLE.PERIOD;

/** Events get the ids 1, 2, ... Records are added in file order, and take their time from `time`. */
class Recording {
  constructor({ events = [{}], bigEndian = false, arch = "x86_64", attrSize = 136 } = {}) {
    Object.assign(this, numbers(bigEndian), { bigEndian, arch, attrSize, records: [], buildIds: [], tracing: [], time: 1e9 });
    this.events = events.map((event) => ({ name: "cycles", type: 0, config: 0, fields: SAMPLE.CHAIN, readFormat: 0, branchType: 0, registers: 0, ...event }));
  }

  record(type, misc, ...body) {
    const bytes = join(body);
    return join(this.u32(type), this.u16(misc, bytes.length + 8), bytes);
  }

  add(type, misc, ...body) {
    this.records.push(this.record(type, misc, body));
    return this;
  }

  side(type, misc, tid, ...body) {
    return this.add(type, misc, body, this.u32(tid, tid), this.u64(this.time++, 1));
  }

  at(time) {
    this.time = time;
    return this;
  }

  comm(tid, name) {
    return this.side(3, 0, tid, this.u32(tid, tid), text(name));
  }

  fork(pid, parent, misc = 0) {
    return this.side(7, misc, pid, this.u32(pid, parent, pid, parent), this.u64(0));
  }

  thread(pid, tid) {
    return this.side(7, 0, tid, this.u32(pid, pid, tid, pid), this.u64(0));
  }

  exit(pid, tid = pid) {
    return this.side(4, 0, tid, this.u32(pid, pid, tid, pid), this.u64(0));
  }

  mmap(pid, start, size, offset, file) {
    return this.side(1, pid < 0 ? 1 : 2, pid, this.u32(pid, pid), this.u64(start, size, offset), text(file));
  }

  mmap2(pid, start, size, offset, file, { major = 0, minor = 0, inode = 0, generation = 0 }) {
    return this.side(10, 2, pid, this.u32(pid, pid), this.u64(start, size, offset), this.u32(major, minor), this.u64(inode, generation), this.u32(5, 2), text(file));
  }

  ksymbol(start, size, name, removed = 0) {
    return this.side(17, 1, -1, this.u64(start), this.u32(size), this.u16(1, removed), text(name));
  }

  buildId(file, id) {
    this.buildIds.push(this.record(0, 2, this.u32(-1), id, Buffer.alloc(24 - id.length), text(file)));
    return this;
  }

  trace(system, format) {
    const { u8, u32, u64 } = this;
    const start = [Buffer.from("\x17\x08Dtracing0.6\0"), u8(this.bigEndian, 8), u32(4096), Buffer.from("header_page\0"), u64(0), Buffer.from("header_event\0"), u64(0)];
    this.tracing = [[1, [start, u32(0, 1), Buffer.from(`${system}\0`), u32(1), u64(format.length), Buffer.from(format)]]];
    return this;
  }

  sample(tid, chain, { event = 1, period = 1, read = [], rest = [] } = {}) {
    const { u32, u64 } = this;
    return this.add(9, 2, u64(event, 0), u32(tid, tid), u64(this.time++, period, ...read, chain.length, ...chain), rest);
  }

  attr(event) {
    const { u32, u64 } = this;
    const flags = Buffer.alloc(8);
    flags[2] = this.bigEndian ? 0x20 : 0x04; // sample_id_all
    if (event.clock !== undefined) flags[3] = this.bigEndian ? 0x40 : 0x02; // use_clockid
    const known = join(u32(event.type, this.attrSize), u64(event.config, 1, ALWAYS | event.fields, event.readFormat), flags, u64(0, 0, 0, event.branchType, event.registers), u32(0, event.clock ?? 0));
    return join(known, Buffer.alloc(this.attrSize - known.length));
  }

  features() {
    const { u32, u64 } = this;
    const string = (value) => [u32(text(value).length), text(value)];
    const described = this.events.map((event, i) => [this.attr(event), u32(1), string(event.name), u64(i + 1)]);
    return [...this.tracing, [2, this.buildIds], [3, string("host")], [4, string("0.1-made")], [6, string(this.arch)], [12, [u32(described.length, this.attrSize), described]]];
  }

  magic() {
    return this.u64(Buffer.from("PERFILE2").readBigUInt64LE());
  }

  pipe() {
    const attrs = this.events.map((event, i) => this.record(64, 0, this.attr(event), this.u64(i + 1)));
    const features = this.features().map(([bit, data]) => this.record(80, 0, this.u64(bit), data));
    return join(this.magic(), this.u64(16), attrs, features, this.records);
  }

  file() {
    const { u64 } = this;
    const ids = join(this.events.map((_, i) => u64(i + 1)));
    const attrs = join(this.events.map((event, i) => [this.attr(event), u64(104 + 8 * i, 8)]));
    const data = join(this.records), start = 104 + ids.length + attrs.length;
    const features = this.features().map(([bit, parts]) => [bit, join(parts)]);
    let offset = start + data.length + 16 * features.length;
    const table = features.map(([, bytes]) => u64((offset += bytes.length) - bytes.length, bytes.length));
    const bitmap = features.reduce((bits, [bit]) => bits | (1 << bit), 0);
    const header = u64(104, this.attrSize + 16, 104 + ids.length, attrs.length, start, data.length, 0, 0, bitmap, 0, 0, 0);
    return join(this.magic(), header, ids, attrs, data, table, features.map(([, bytes]) => bytes));
  }
}

const { u8, u16, u32, u64 } = numbers(false);

/** .debug_frame for aarch64, from each function's call frame instructions. */
function debugFrame(functions) {
  const entry = (...body) => [u32(pad(join(body), 4).length), pad(join(body), 4)];
  const common = entry(u32(-1), u8(1, 0, 4, 0x78, 30, 0x0c, 31, 0));
  return join(common, functions.filter((f) => f.cfi).map((f) => entry(u32(0), u64(f.start, f.size), u8(f.cfi))));
}

/** A library whose addresses equal its file offsets. Functions are { name, start, size, binding, cfi }. */
function elf(functions, { machine = 62, buildId } = {}) {
  const names = ["", ".text", ".symtab", ".strtab", ".debug_frame", ".note.gnu.build-id", ...functions.map((f) => f.name)];
  const nameAt = (name) => names.slice(0, names.indexOf(name)).reduce((sum, other) => sum + other.length + 1, 0);
  const symbols = functions.map((f) => [u32(nameAt(f.name)), u8(((f.binding ?? 1) << 4) | 2, 0), u16(1), u64(f.start, f.size)]);
  const sections = [
    [".text", 1, Buffer.alloc(0x1000 - 120)],
    [".symtab", 2, join(Buffer.alloc(24), symbols)],
    [".strtab", 3, Buffer.from(`${names.join("\0")}\0`)],
    [".debug_frame", 1, debugFrame(functions)],
    [".note.gnu.build-id", 7, buildId ? join(u32(4, buildId.length, 3), Buffer.from("GNU\0"), buildId) : Buffer.alloc(0)],
  ];
  let end = 120;
  const headers = sections.map(([name, type, bytes]) => {
    const start = end;
    end += pad(bytes).length;
    return [u32(nameAt(name), type), u64(name === ".text" ? 6 : 0, 0, start, bytes.length), u32(3, 0), u64(4, type === 2 ? 24 : 0)];
  });
  const header = [Buffer.from("\x7fELF"), u8(2, 1, 1, 0), u64(0), u16(3, machine), u32(1), u64(0, 64, end), u32(0), u16(64, 56, 1, 64, sections.length + 1, 3)];
  return join(header, u32(1, 5), u64(0, 0, 0, 0x1000, 0x1000, 0x1000), sections.map(([, , bytes]) => pad(bytes)), Buffer.alloc(64), headers);
}

module.exports = { Recording, numbers, elf, join, text, KERNEL, USER, DEFERRED, SAMPLE };
