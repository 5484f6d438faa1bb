// Writes canonical WLRN bundles of one artifact.
import { checkSizes, digest, HEADER_BYTES, MAGIC, VERSION } from './container.js'
import { canonicalJson } from './json.js'
import type { Description } from './payload.js'

/** Wraps a payload under the engine's description of it. */
export function writeBundle(description: Description, payload: Uint8Array): Uint8Array {
  const { artifact, ...fields } = description
  const declared = { ...artifact, length: payload.length, sha256: digest(payload) }
  const encode = (value: unknown) => new TextEncoder().encode(canonicalJson(value))
  const manifest = encode({
    ...fields,
    bundleVersion: VERSION,
    requires: [],
    artifacts: [declared],
  })
  const toc = encode([{ ...declared, offset: 0 }])

  const payloadStart = HEADER_BYTES + manifest.length + toc.length
  checkSizes(payloadStart + payload.length, manifest.length, toc.length)
  const bundle = new Uint8Array(payloadStart + payload.length)
  const header = new DataView(bundle.buffer)
  for (const [index, word] of [MAGIC, VERSION, manifest.length, toc.length].entries()) {
    header.setUint32(4 * index, word, true)
  }
  bundle.set(manifest, HEADER_BYTES)
  bundle.set(toc, HEADER_BYTES + manifest.length)
  bundle.set(payload, payloadStart)
  return bundle
}
