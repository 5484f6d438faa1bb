// A test double of @wlearn/core 0.3: its errors, its registry, its strict rules for a nested
// bundle, and Pipeline. It shares no code with the package that it tests.
const assert = require('node:assert/strict')
const { createHash } = require('node:crypto')

class WlearnError extends Error {
  name = this.constructor.name
  code = 'ERR_WLEARN'
}

function errorClass(name, code) {
  return class extends WlearnError {
    name = name
    code = code
  }
}

const BundleError = errorClass('BundleError', 'ERR_BUNDLE')
const RegistryError = errorClass('RegistryError', 'ERR_REGISTRY')
const ValidationError = errorClass('ValidationError', 'ERR_VALIDATION')
const NotFittedError = errorClass('NotFittedError', 'ERR_NOT_FITTED')
const DisposedError = errorClass('DisposedError', 'ERR_DISPOSED')
const ResourceLimitError = errorClass('ResourceLimitError', 'ERR_RESOURCE_LIMIT')
const CancelledError = errorClass('CancelledError', 'ERR_CANCELLED')
const BackendError = errorClass('BackendError', 'ERR_BACKEND')

const loaders = new Map()
const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex')
const slice = (blobs, { offset, length }) => blobs.subarray(offset, offset + length)
const declare = ({ offset: _, ...entry }) => entry

function register(typeId, loader, { acceptsContext, sync, ...others } = {}) {
  if (Object.keys(others).length > 0) throw new RegistryError('unknown registration option')
  loaders.set(typeId, loader)
}

function decode(bytes) {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
  if (buffer.toString('latin1', 0, 8) !== 'WLRN\x01\0\0\0') throw new BundleError('not a bundle')
  const tocStart = 16 + buffer.readUInt32LE(8)
  const blobStart = tocStart + buffer.readUInt32LE(12)
  const manifest = JSON.parse(buffer.subarray(16, tocStart))
  const toc = JSON.parse(buffer.subarray(tocStart, blobStart))
  const blobs = bytes.subarray(blobStart)
  if (toc.some((entry) => sha256(slice(blobs, entry)) !== entry.sha256)) {
    throw new BundleError('SHA-256 mismatch')
  }
  return { manifest, toc, blobs }
}

function requireCanonical({ manifest, toc, blobs }) {
  assert.equal(manifest.bundleVersion, 1)
  assert.ok(Array.isArray(manifest.requires) && manifest.params)
  assert.deepEqual(manifest.artifacts, toc.map(declare))
  let end = 0
  for (const entry of toc) {
    assert.deepEqual(Object.keys(entry).sort(), ['id', 'length', 'mediaType', 'offset', 'sha256'])
    assert.equal(entry.offset, end)
    end += entry.length
  }
  assert.equal(end, blobs.length)
}

function encodeNested(fields, children) {
  const requires = new Set()
  const toc = []
  let offset = 0
  const ids = Object.keys(children).sort()
  for (const id of ids) {
    const { length } = children[id]
    const child = decode(children[id])
    requireCanonical(child)
    for (const typeId of [child.manifest.typeId, ...child.manifest.requires]) requires.add(typeId)
    const mediaType = 'application/x-wlearn-bundle'
    toc.push({ id, offset, length, sha256: sha256(children[id]), mediaType })
    offset += length
  }
  const manifest = {
    ...fields,
    bundleVersion: 1,
    requires: [...requires].sort(),
    artifacts: toc.map(declare),
  }
  assert.deepEqual(JSON.parse(JSON.stringify(manifest)), manifest, 'params must be plain JSON')
  const parts = [manifest, toc].map((part) => Buffer.from(JSON.stringify(part)))
  const header = Buffer.alloc(16, 'WLRN')
  for (const [i, word] of [1, parts[0].length, parts[1].length].entries()) {
    header.writeUInt32LE(word, 4 + 4 * i)
  }
  return new Uint8Array(Buffer.concat([header, ...parts, ...ids.map((id) => children[id])]))
}

async function load(bytes) {
  const { manifest, toc, blobs } = decode(bytes)
  const missing = [manifest.typeId, ...manifest.requires].find((typeId) => !loaders.has(typeId))
  if (missing) throw new RegistryError(`no loader for ${missing}`)
  return loaders.get(manifest.typeId)(manifest, toc, blobs)
}

class Pipeline {
  #steps

  constructor(steps) {
    this.#steps = steps
  }

  get #last() {
    return this.#steps.at(-1)[1]
  }

  fit(X, y, { sampleWeight } = {}) {
    const optionsFor = (step) =>
      sampleWeight && step.capabilities.sampleWeight ? { sampleWeight } : undefined
    if (sampleWeight && !optionsFor(this.#last))
      throw new ValidationError('the last step takes no weights')
    const features = this.#steps
      .slice(0, -1)
      .reduce((rows, [, step]) => step.fitTransform(rows, y, optionsFor(step)), X)
    this.#last.fit(features, y, optionsFor(this.#last))
    return this
  }

  #features(X) {
    return this.#steps.slice(0, -1).reduce((rows, [, step]) => step.transform(rows), X)
  }

  predict(X) {
    return this.#last.predict(this.#features(X))
  }

  predictProba(X) {
    return this.#last.predictProba(this.#features(X))
  }

  save() {
    const steps = this.#steps.map(([name, step]) => ({ name, params: step.getParams() }))
    const children = Object.fromEntries(this.#steps.map(([name, step]) => [name, step.save()]))
    return encodeNested({ typeId: 'wlearn.pipeline@1', params: {}, steps }, children)
  }

  dispose() {
    for (const [, step] of this.#steps) step.dispose()
  }
}

register('wlearn.pipeline@1', async (manifest, toc, blobs) => {
  const open = (name) =>
    load(
      slice(
        blobs,
        toc.find(({ id }) => id === name),
      ),
    )
  return new Pipeline(
    await Promise.all(manifest.steps.map(async ({ name }) => [name, await open(name)])),
  )
})

module.exports = {
  register,
  load,
  Pipeline,
  WlearnError,
  BundleError,
  RegistryError,
  ValidationError,
  NotFittedError,
  DisposedError,
  ResourceLimitError,
  CancelledError,
  BackendError,
}
Object.defineProperty(globalThis, Symbol.for('wlearn.core.api'), { value: module.exports })
