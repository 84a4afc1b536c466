// Writes folded text of sample counts as the rows of `xctrace export`, since xctrace runs only on macOS.
// usage: node xctrace.js ROWS <FOLDED >XML
'use strict';
const fs = require('node:fs');

const stacks = fs
    .readFileSync(0, 'utf8')
    .split('\n')
    .filter((line) => line && !line.startsWith('# '))
    .flatMap((line) => {
        const gap = line.lastIndexOf(' ');
        return Array(Number(line.slice(gap + 1))).fill(line.slice(0, gap));
    });
const ids = new Map();
let lastId = 0;

// An element is spelled out the first time, and is a reference after that.
function once(tag, key, rest) {
    const known = ids.get(tag + key);
    if (known) return `<${tag} ref="${known}"/>`;
    const id = ++lastId;
    ids.set(tag + key, id);
    return `<${tag} id="${id}"${rest()}</${tag}>`;
}

const escape = (text) => text.replace(/[&<>"]/g, (c) => ({ '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' })[c]);
const plain = (tag, shown, value) => once(tag, value, () => ` fmt="${shown}">${value}`);
const task = () => once('process', '', () => ` fmt="app (7)">${plain('pid', 7, 7)}`);
const binary = () => once('binary', '', () => ' name="app" arch="arm64" load-addr="0x100000000" path="/bin/app">');
const frame = (name) => once('frame', name, () => ` name="${escape(name)}" addr="0x${(2 ** 32 + lastId).toString(16)}">${binary()}`);

const lines = ['<?xml version="1.0"?>', '<trace-query-result>', '<node><schema name="time-profile"></schema>'];
for (let row = 0; row < Number(process.argv[2]); row++) {
    const stack = stacks[(row * 7919) % stacks.length];
    lines.push(
        `<row><sample-time id="${++lastId}" fmt="${new Date(row).toISOString().slice(14, 23)}.000">${row * 1e6}</sample-time>` +
            once('thread', '', () => ` fmt="main 0x9 (app, pid: 7)">${plain('tid', '0x9', 9)}${task()}`) +
            task() +
            plain('core', `CPU ${row % 8}`, row % 8) +
            plain('thread-state', 'Running', 'Running') +
            plain('weight', '1.00 ms', 1e6) +
            once('backtrace', stack, () => `>${stack.split(';').reverse().map(frame).join('')}`) +
            '</row>',
    );
}
fs.writeFileSync(1, `${lines.join('\n')}\n</node></trace-query-result>\n`);
