// WLRN files taken apart and put together again, with none of the package's code.
import assert from 'node:assert/strict'
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'

const FIXTURES = new URL('../../../../tests/fixtures/', import.meta.url)

/** JSON text that `spell` writes as it stands, whatever a parser would make of it. */
export class Raw {
  constructor(text) {
    this.text = text
  }
}

/** As JSON.stringify, but with Raw values, one byte per character of theirs. */
export function spell(root) {
  const raws = []
  const text = JSON.stringify(root ?? null, (_, value) =>
    value instanceof Raw ? `@raw${raws.push(value.text) - 1}@` : value,
  )
  const bytes = Buffer.from(text).toString('latin1')
  return Buffer.from(
    bytes.replace(/"@raw(\d+)@"/g, (_, index) => raws[index]),
    'latin1',
  )
}

/** The rows whose outputs are kept beside a file in tests/fixtures/formats. */
export function frozenRows(name) {
  return JSON.parse(readFileSync(new URL(`${name}.json`, FIXTURES), 'utf8')).X
}

/** The parts of a file of one artifact under tests/fixtures. */
export function fixture(name) {
  const bytes = readFileSync(new URL(`${name}.wlrn`, FIXTURES))
  const tocStart = 16 + bytes.readUInt32LE(8)
  const payloadStart = tocStart + bytes.readUInt32LE(12)
  return {
    manifest: JSON.parse(bytes.subarray(16, tocStart)),
    toc: JSON.parse(bytes.subarray(tocStart, payloadStart)),
    payload: bytes.subarray(payloadStart),
  }
}

/** The parts with another payload, whose length and hash they state. */
export function withPayload({ manifest, toc }, payload) {
  const seal = {
    length: payload.length,
    sha256: createHash('sha256').update(payload).digest('hex'),
  }
  return {
    manifest: { ...manifest, artifacts: [{ ...manifest.artifacts[0], ...seal }] },
    toc: [{ ...toc[0], ...seal }],
    payload,
  }
}

export function pack({ manifest, toc, payload }) {
  const [first, second] = [spell(manifest), spell(toc)]
  const header = Buffer.from('WLRN\x01\0\0\0\0\0\0\0\0\0\0\0', 'latin1')
  header.writeUInt32LE(first.length, 8)
  header.writeUInt32LE(second.length, 12)
  return Buffer.concat([header, first, second, payload])
}

export function isRefusal(error) {
  assert.match(String(error?.code), /^ERR_(BUNDLE|VALIDATION|REGISTRY|RESOURCE_LIMIT)$/, error)
  return true
}
