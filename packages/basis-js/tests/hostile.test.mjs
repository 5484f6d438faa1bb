// Files from elsewhere: each is refused with a wlearn error, or gives a model that works.
import assert from 'node:assert/strict'
import { afterEach, test } from 'node:test'
import * as basis from '@wlearn/basis'
import * as sym from '@wlearn/basis/sym'
import fc from 'fast-check'
import {
  fixture,
  frozenRows,
  isRefusal,
  pack,
  Raw,
  spell,
  withPayload,
} from './support/bundles.mjs'
import './support/data.mjs'

const FILES = [
  'formats/regressor-1',
  'formats/classifier-2',
  'formats/regressor-3',
  'formats/classifier-3',
  'formats/classifier-3-checkpoint',
  'formats/regressor-4',
  'formats/regressor-4-map',
  'formats/regressor-4-monotonic',
  'formats/regressor-4-forecast',
  'formats/regressor-4-spellings',
  'formats/classifier-4',
  'formats/classifier-4-decisions',
  'formats/classifier-4-checkpoint',
  'formats/classifier-4-adapting',
  'formats/transformer-1',
  'formats/transformer-2',
  'formats/transformer-3',
  'formats/sym-regressor-1-unguarded',
  'formats/sym-regressor-4-functions',
  'formats/sym-regressor-4-intervals',
  'formats/sym-regressor-4-levels',
  'golden/sym/tree_multiclass',
  'golden/sym/tree_transformer',
  'golden/sym/family_binary',
  'golden/sym/hierarchical_regressor',
  'golden/sym/legacy_multiclass',
]
const PARTS = Object.fromEntries(FILES.map((name) => [name, fixture(name)]))
const entryOf = (name) => (name.includes('/sym') ? sym : basis)
// FUZZ=20 runs twenty times as many cases, from another seed.
const EFFORT = Number(process.env.FUZZ ?? 1)
const RUN = { seed: 20 * EFFORT }

function refusedOr(call) {
  try {
    return call()
  } catch (error) {
    isRefusal(error)
  }
}

function rowsFor(model, name) {
  if (name.startsWith('formats/')) return frozenRows(name)
  return [0.5, -2].map((value) => Array(model.nFeaturesIn).fill(value))
}

function outputs(model, name) {
  if (model.nFeaturesIn > 1000) return []
  const rows = rowsFor(model, name)
  const result = refusedOr(() =>
    (model.transform ?? model.predictProba ?? model.predict).call(model, rows),
  )
  const values = [...(result?.data ?? result ?? [])]
  assert.ok(values.every(Number.isFinite), `it gave ${values}`)
  if (model.labels && result) {
    for (const label of model.predict(rows)) assert.ok(model.labels.includes(label))
  }
  const bounds = refusedOr(() => model.predictInterval?.(rows))
  assert.ok(!bounds || ![...bounds.lower, ...bounds.upper].some(Number.isNaN))
  return values
}

/** Whether the file loads. If it does, the model must be usable, and so must its own file. */
async function loads(name, bytes) {
  const { load } = entryOf(name)
  const model = await load(bytes).catch((error) => void isRefusal(error))
  if (!model) return false
  const values = outputs(model, name)
  if (model.formula) {
    for (let index = 0; index < model.nOutputs; index++) {
      assert.ok(Number.isFinite(model.formula({ index }).objective))
      assert.doesNotMatch(model.formula({ index, format: 'text' }), /^$|\bnan\b|\binf\b/)
    }
    for (const { text } of model.frontier()) assert.ok(text.length > 0)
  }
  const reopened = await load(model.save())
  assert.deepEqual([outputs(reopened, name), reopened.getParams()], [values, model.getParams()])
  model.dispose()
  reopened.dispose()
  return true
}

/** `cases` gives [fixture name, bytes]. Too few that load would test only the first refusal. */
async function assertSound(cases, count, leastShare) {
  const numRuns = count * EFFORT
  let loaded = 0
  const property = fc.asyncProperty(cases, async ([name, bytes]) => {
    if (await loads(name, bytes)) loaded++
  })
  await fc.assert(property, { ...RUN, numRuns })
  assert.ok(leastShare * numRuns <= loaded && loaded < numRuns, `${loaded} of ${numRuns} loaded`)
}

const untouched = () =>
  Promise.all(FILES.map(async (name) => outputs(await entryOf(name).load(pack(PARTS[name])), name)))
const EXPECTED = await untouched()
assert.ok(EXPECTED.every((values) => values.length > 0))

afterEach(async () => {
  assert.deepEqual(await untouched(), EXPECTED)
  assert.deepEqual(Object.keys(Object.prototype), [])
})

const nested = (open, close) => (depth) => `${open.repeat(depth)}0${close.repeat(depth)}`
const SPELLINGS = [
  ...['1.0', '-0', '-0.0', '1e400', '-1e400', '1e-400', '1e308', '3.5e38', '9007199254740993'],
  ...['2147483647', '2147483648', '4294967296', '4294967297', '9'.repeat(400), 'NaN'],
  ...['"\xff"', '"\xc0\x80"', '"\xed\xa0\x80"', '"\\ud800"', '"\\u0000"', `"${'%s'.repeat(500)}"`],
  ...['{"__proto__":{"polluted":1}}', '{"a":1,"a":2}', '{"integer":"99999999999999999999"}'],
  ...[28, 33, 1000, 20_000].flatMap((depth) => [
    nested('[', ']')(depth),
    nested('{"a":', '}')(depth),
  ]),
]
const anyValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.integer({ min: -1, max: 10 }),
  fc.double({ noNaN: true, noDefaultInfinity: true }),
  fc.constantFrom(...SPELLINGS.map((text) => new Raw(text))),
  fc.constantFrom('auto', 'balanced', 'float32', 'family', 'pg-family', ['a', 'b', 'c'], [[1, 2]]),
)
const KEYS = ['__proto__', 'constructor', 'toString', 'basis', 'labels', 'featureNames', 'auto']
const anyKey = fc.constantFrom(...KEYS, 'classWeight', 'classes', 'intervals', 'n_jobs', 'seed')
const anyEdit = fc.record({
  action: fc.constantFrom('put', 'put', 'drop', 'add', 'repeat'),
  place: fc.noBias(fc.nat()),
  key: anyKey,
  value: anyValue,
})
const anyEdits = fc.array(anyEdit, { minLength: 1, maxLength: 2 })
const anyFile = fc.constantFrom(...FILES)

/** [parent, key] for every member at any depth. */
function places(value) {
  if (typeof value !== 'object' || value === null || value instanceof Raw) return []
  return Object.keys(value).flatMap((key) => [[value, key], ...places(value[key])])
}

function edited(original, edits) {
  const root = structuredClone(original)
  const all = places(root)
  for (const { action, place, key, value } of edits) {
    const [parent, at] = all[place % all.length]
    // An assignment to __proto__ would make no member.
    const put = (name, value) =>
      Object.defineProperty(parent, name, {
        value,
        enumerable: true,
        configurable: true,
        writable: true,
      })
    if (action === 'put') put(at, value)
    else if (action === 'drop') Array.isArray(parent) ? parent.splice(at, 1) : delete parent[at]
    else put(Array.isArray(parent) ? parent.length : key, action === 'add' ? value : parent[at])
  }
  return root
}

test('arbitrary bytes are refused, after any part of a real file', async () => {
  const property = fc.asyncProperty(anyFile, fc.nat(700), fc.uint8Array(), (name, kept, rest) => {
    const bytes = Buffer.concat([pack(PARTS[name]).subarray(0, kept), rest])
    return assert.rejects(entryOf(name).load(bytes), { code: 'ERR_BUNDLE' })
  })
  await fc.assert(property, { ...RUN, numRuns: 200 * EFFORT })
})

test('any header', async () => {
  const shift = fc.oneof(
    fc.integer({ min: -2, max: 2 }),
    fc.constantFrom(2 ** 24, 2 ** 31),
    fc.integer(),
  )
  const cases = fc.tuple(anyFile, fc.nat(3), shift).map(([name, word, by]) => {
    const bytes = pack(PARTS[name])
    bytes.writeUInt32LE((bytes.readUInt32LE(4 * word) + by) >>> 0, 4 * word)
    return [name, bytes]
  })
  await assertSound(cases, 150, 0.02)
})

test('any value anywhere in the manifest', async () => {
  const cases = fc.tuple(anyFile, anyEdits, fc.boolean()).map(([name, edits, extras]) => {
    const { artifacts, ...manifest } = PARTS[name].manifest
    const whole = {
      ...manifest,
      basis: manifest.basis ?? { note: 0 },
      ...(extras && { artifacts }),
    }
    return [name, pack({ ...PARTS[name], manifest: edited(whole, edits) })]
  })
  await assertSound(cases, 700, 0.15)
})

test('any artifacts beside the payload, and any value in the TOC', async () => {
  const extra = fc.record({
    id: fc.constantFrom('notes', 'more', 'model', 'map', '__proto__', ''),
    mediaType: fc.constantFrom('text/plain', 'application/x-wlearn-bundle', undefined),
    content: fc.constantFrom(Buffer.alloc(0), Buffer.from('text'), pack(PARTS[FILES[0]])),
    overlap: fc.constantFrom(0, 0, 0, 1, -1, 2 ** 32),
  })
  const parts = fc.tuple(
    anyFile,
    fc.array(extra, { maxLength: 2 }),
    fc.option(anyEdits, { freq: 2 }),
  )
  const cases = parts.map(([name, extras, edits]) => {
    const { artifacts: _, ...manifest } = PARTS[name].manifest
    let { toc, payload } = PARTS[name]
    for (const { content, overlap, ...stated } of extras) {
      const [entry] = withPayload(PARTS[name], content).toc
      toc = [...toc, { ...entry, ...stated, offset: payload.length - overlap }]
      payload = Buffer.concat([payload, content])
    }
    return [name, pack({ manifest, toc: edited(toc, edits ?? []), payload })]
  })
  await assertSound(cases, 300, 0.15)
})

test('any word or real in a payload, under the right hash', async () => {
  const word = fc.oneof(fc.nat(5), fc.constantFrom(2 ** 16, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1))
  const real = fc.oneof(fc.double(), fc.constantFrom(1e308, -1e308, 1e154, 5e-324))
  const change = fc.tuple(fc.noBias(fc.nat()), fc.boolean(), word, real)
  const binary = fc.constantFrom(...FILES.slice(0, -1))
  const cases = fc.tuple(binary, change).map(([name, [place, isReal, word, real]]) => {
    const payload = Buffer.from(PARTS[name].payload)
    // Text leaves the length of a BAS4 payload, and so its fields, unaligned.
    const at = Math.min(4 * (place % (payload.length / 4 - 1)), payload.length - 8)
    if (isReal) payload.writeDoubleLE(real, at)
    else payload.writeUInt32LE(word, at)
    return [name, pack(withPayload(PARTS[name], payload))]
  })
  await assertSound(cases, 500, 0.3)
})

test('any value anywhere in legacy family JSON', async () => {
  const name = FILES.at(-1)
  const classifier = JSON.parse(PARTS[name].payload)
  const manifest = { ...PARTS[name].manifest, typeId: 'wlearn.sym.regressor@1', metadata: {} }
  const models = fc.constantFrom(
    [PARTS[name], classifier],
    [{ ...PARTS[name], manifest }, classifier.models[0]],
  )
  const cases = fc
    .tuple(models, anyEdits)
    .map(([[parts, json], edits]) => [name, pack(withPayload(parts, spell(edited(json, edits))))])
  await assertSound(cases, 500, 0.15)
})

test('a legacy file with no media type is saved with one', async () => {
  const { manifest, toc, payload } = PARTS[FILES.at(-1)]
  const unstated = {
    manifest: { ...manifest, artifacts: null },
    toc: [{ ...toc[0], mediaType: null }],
    payload,
  }
  assert.match(Buffer.from((await sym.load(pack(unstated))).save()).toString(), /pg-family\+json/)
})

test('as in Python, the real -0.0 keeps its sign and the integer -0 has none', async () => {
  const parts = fixture('golden/sym/tree_regressor')
  Object.assign(parts.manifest.params, { tol: new Raw('-0.0'), seed: new Raw('-0') })
  const model = await sym.load(pack(parts))
  assert.equal(model.getParams().seed, 0)
  assert.match(Buffer.from(model.save()).toString(), /"tol":-0\.0/)
})
