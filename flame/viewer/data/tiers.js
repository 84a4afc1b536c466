// The marks by which a JIT tells the tiers of one function apart, as in lib/frames/tiers.c.

const V8_KIND = /^(?:JS|LazyCompile|Function|InterpretedFunction|(Eval|Script)):(?!:)(?:[*~^+]'?)?/;
const ENDING = /(?<=.)(?:_\[[01]\]|-liftoff|-turbofan|\[(?:QuickJitted|PreJIT|MinOptJitted|Optimized(?:Tier1(?:OSR)?)?|InstrumentedTier(?:Optimized)?)\])$/;

/** @param {string} name A function's, without a library or a line. */
export function withoutTier(name) {
  return name.replace(V8_KIND, (_, kind) => `${kind ?? "JS"}:`).replace(ENDING, "");
}

/**
 * The name by which tables and callers know a frame: that of its function, whatever the JIT tier.
 * @param {import("./name.js").Name} name
 */
export function functionOf(name) {
  return name.untiered ?? name;
}
