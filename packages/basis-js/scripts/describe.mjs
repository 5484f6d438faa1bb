// Asks a compiled engine for the facts that JavaScript must have before any engine has started.

/** @param {string} name */
const camelCase = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase())

/** @type {(key: string, value: unknown) => unknown} */
function withCamelKeys(_, value) {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [camelCase(key), item]))
}

/**
 * @typedef {{name: string, type: string, default: unknown, auto: boolean, nullable: boolean,
 *   choices?: string[]}} Rule
 * @typedef {{code: number, params: Rule[], searchSpace: object, portfolio: object[]}} Kind
 * @param {BufferSource} wasm
 * @param {Record<string, string>} constants the enumerators of basis.h
 * @param {string} [describe] the export that describes a kind
 */
export function describeEngine(wasm, constants, describe = 'basis_kind_describe') {
  const env = { seconds: () => 0, monitor: () => 0 }
  /** @type {any} */
  const c = new WebAssembly.Instance(new WebAssembly.Module(wasm), { env }).exports
  c._initialize()

  /** @param {number} start */
  function text(start) {
    const rest = Buffer.from(c.memory.buffer, start)
    return rest.toString('utf8', 0, rest.indexOf(0))
  }

  /** @type {(kind: string) => Kind} */
  function describeKind(kind) {
    const code = Number(constants[`BASIS_${kind.toUpperCase()}`])
    const out = c.basis_alloc(4)
    if (c[describe](code, out) !== 0) throw new Error(text(c.basis_last_error()))
    const facts = JSON.parse(text(Buffer.from(c.memory.buffer).readUInt32LE(out)), withCamelKeys)
    for (const rule of facts.params) rule.name = camelCase(rule.name)
    return { code, ...facts }
  }

  const kinds = ['regressor', 'classifier', 'transformer']
  return {
    version: text(c.basis_version()),
    kinds: Object.fromEntries(kinds.map((kind) => [kind, describeKind(kind)])),
  }
}
