// Sizes that would wrap in 32 bits are refused before the memory, which never shrinks, has grown.
import assert from 'node:assert/strict'
import { mock, test } from 'node:test'
import * as basis from '@wlearn/basis'
import * as sym from '@wlearn/basis/sym'
import { fixture, pack, withPayload } from './support/bundles.mjs'
import { classes, classifier, regressor, X, y } from './support/data.mjs'

const instantiate = mock.method(WebAssembly, 'instantiate')
const fitted = (await regressor()).fit(X, y)
const formula = await sym.load(pack(fixture('golden/sym/tree_regressor')))
const started = await Promise.all(instantiate.mock.calls.map(({ result }) => result))
assert.equal(started.length, 2)
const size = () =>
  started.reduce((sum, { instance }) => sum + instance.exports.memory.buffer.byteLength, 0)
const expected = [fitted.predict(X), formula.predict(X)]

const INVALID = 'ERR_VALIDATION'
const TOO_LARGE = 'ERR_RESOURCE_LIMIT'

/** `copied` is the room that the call may need for its inputs. */
async function assertRefused(call, code, message, copied = 0) {
  const before = size()
  await assert.rejects(async () => call(), { code, message })
  assert.ok(size() - before <= copied, `${call} grew the memory by ${size() - before} bytes`)
  assert.deepEqual([fitted.predict(X), formula.predict(X)], expected)
}

const zeros = (rows, cols) => ({ data: new Uint8Array(rows * cols), rows, cols })

/** The fixture with the u32 at each offset replaced. An offset is bytes, or a section's tag + bytes. */
function declaring(name, words) {
  const parts = fixture(name)
  const payload = Buffer.from(parts.payload)
  for (const [place, value] of Object.entries(words)) {
    const [, tag, offset] = /^(?:(\w{4})\+)?(\d+)$/.exec(place)
    assert.ok(!tag || payload.includes(tag))
    payload.writeUInt32LE(value, (tag ? payload.indexOf(tag) : 0) + Number(offset))
  }
  return pack(withPayload(parts, payload))
}

// [inputs, units]: units × (inputs + 1), or × inputs for landmarks, is 2^32 values or 2^32 bytes.
const WRAPPING_MAPS = [
  [2 ** 16 - 1, 2 ** 16],
  [2 ** 16, 2 ** 16],
  [2 ** 17 - 1, 2 ** 12],
  [2 ** 20 - 1, 2 ** 12],
  [2 ** 24, 2 ** 5],
  [2 ** 24 - 1, 2 ** 8],
  [2 ** 16 - 1, 2 ** 12],
  [2 ** 32 - 1, 1],
  [3, 2 ** 27],
  [3, 2 ** 30],
]

for (const [magic, name, inputsAt, unitsAt, requestedAt] of [
  ['BAS1', 'formats/regressor-1', 4, 8, 36],
  ['BAS2', 'formats/classifier-2', 4, 8, 36],
  ['BAM1', 'formats/transformer-1', 4, 8, 28],
  ['BAS3', 'formats/regressor-3', 'HEAD+8', 'HEAD+12', 'HEAD+40'],
  ['BAS3', 'formats/transformer-2', 'HEAD+8', 'HEAD+12', 'HEAD+40'],
  ['BAS3', 'formats/classifier-3-checkpoint', 'HEAD+8', 'HEAD+12', 'HEAD+40'],
  ['BAS4', 'formats/regressor-4-map', 'HEAD+8', 'HEAD+12', 'HEAD+40'],
]) {
  test(`${name}, a ${magic}, cannot declare a huge map`, async () => {
    assert.equal(fixture(name).payload.toString('latin1', 0, 4), magic)
    for (const [inputs, units] of WRAPPING_MAPS) {
      const bytes = declaring(name, { [inputsAt]: inputs, [unitsAt]: units, [requestedAt]: units })
      const cause = /truncated|does not allow|number of inputs|n_components/
      await assertRefused(() => basis.load(bytes), INVALID, cause)
    }
  })
}

const SYM1_FIRST_FORMULA = 216

for (const [name, place, cause] of [
  ['formats/classifier-2', 16, /number of outputs/],
  ['formats/regressor-3', 'READ+8', /number of outputs/],
  ['formats/regressor-3', 'UNIT+4', /truncated/],
  ['formats/classifier-3-checkpoint', 'SUMS+4', /truncated/],
  ['formats/regressor-4', 'COLS+8', /truncated|columns/],
  ['formats/regressor-4', 'ENSM+12', /truncated|outputs/],
  ['formats/regressor-4', 'KERN+4', /truncated/],
  ['formats/classifier-4-adapting', 'ROWS+12', /truncated/],
  ['golden/sym/tree_multiclass', 16, /class count/],
  ['golden/sym/tree_transformer', 20, /output count/],
  ['golden/sym/tree_regressor', SYM1_FIRST_FORMULA - 8, /formula count/],
  ['golden/sym/tree_regressor', SYM1_FIRST_FORMULA - 4, /frontier length/],
  ['golden/sym/tree_regressor', SYM1_FIRST_FORMULA, /node count/],
  ['golden/sym/family_binary', 20, /class count/],
  ['golden/sym/family_binary', 24, /term count/],
  ['golden/sym/family_binary', 28, /archive capacity/],
  ['golden/sym/family_binary', 32, /head count/],
  ['golden/sym/family_binary', 44, /archive length/],
]) {
  test(`${name} cannot declare a huge count at ${place}`, async () => {
    const { load } = name.includes('/sym/') ? sym : basis
    // Times a node's 24 bytes, a term's 48 or a real's 8, one of these is a multiple of 2^32.
    for (const count of [2 ** 28, 2 ** 29, 2 ** 29 + 1, 2 ** 31, 2 ** 32 - 1]) {
      await assertRefused(() => load(declaring(name, { [place]: count })), INVALID, cause)
    }
  })
}

for (const [name, place] of [
  ['tree_regressor', 12],
  ['family_regressor', 16],
]) {
  test(`a ${name} of 2^29 inputs costs nothing to open, use or verify`, async () => {
    const parts = fixture(`golden/sym/${name}`)
    parts.manifest.metadata.nFeatures = 2 ** 29
    parts.payload.writeUInt32LE(2 ** 29, place)
    const before = size()
    const model = await sym.load(pack(withPayload(parts, parts.payload)))
    assert.match(model.formula({ format: 'text' }), /x\d/)
    assert.equal(size(), before)
    await assertRefused(() => model.predict(X), INVALID, /expecting 536870912 features/)
    await assertRefused(() => model.verify(), INVALID, /nFeatures/)
  })
}

test('results of 2^31 and 2^32 bytes are refused', async () => {
  const ELM = { method: 'elm', scale: 1 }
  const map = (await basis.BasisTransformer.create({ ...ELM, nComponents: 2 ** 12 })).fit([[0]])
  const wide = await basis.BasisRegressor.create({ ...ELM, nComponents: 2, alpha: 1 })
  wide.fit(zeros(2, 2 ** 8), zeros(2, 2 ** 8))
  const many = await basis.BasisRegressor.create({ ...ELM, nComponents: 2, alpha: 1 })
  many.fit(zeros(2, 1), zeros(2, 2 ** 12))
  const trees = await sym.load(pack(fixture('golden/sym/tree_transformer')))
  for (const bytes of [2 ** 31, 2 ** 32, 2 ** 35]) {
    const needs = new RegExp(`needs ${bytes} bytes`)
    await assertRefused(() => map.transform(zeros(bytes / 2 ** 15, 1)), TOO_LARGE, needs)
    await assertRefused(() => many.predict(zeros(bytes / 2 ** 15, 1)), TOO_LARGE, needs)
    await assertRefused(() => many.predictInterval(zeros(bytes / 2 ** 16, 1)), TOO_LARGE, needs)
    await assertRefused(() => wide.inputGradient(zeros(bytes / 2 ** 19, 2 ** 8)), TOO_LARGE, needs)
  }
  // Zeroed pages that nothing touches cost the test no memory.
  await assertRefused(() => trees.transform(zeros(2 ** 28, 3)), TOO_LARGE, /needs \d{10} bytes/)
})

test('work of nComponents² or nComponents × inputs beyond the memory is refused', async () => {
  const needs = /needs \d{10,} bytes/
  for (const nComponents of [2 ** 14, 23_171, 2 ** 15, 2 ** 16, 2 ** 20]) {
    const cases = [
      [await regressor({ nComponents }), y],
      [await regressor({ nComponents, alpha: 0 }), y],
      [await regressor({ nComponents, precision: 'float32' }), y],
      [await classifier({ nComponents }), classes],
      [await classifier({ nComponents, readout: 'logistic' }), classes],
    ]
    for (const [model, target] of cases) {
      await assertRefused(() => model.fit(X, target), TOO_LARGE, needs, 2 ** 20)
    }
    const [[stream]] = cases
    await assertRefused(() => stream.partialFit(X, y), TOO_LARGE, needs)
  }
  const kernel = await basis.BasisTransformer.create({
    method: 'nystrom',
    nComponents: 2 ** 16,
    gamma: 1,
  })
  await assertRefused(() => kernel.fit(zeros(2 ** 16, 1)), TOO_LARGE, needs, 2 ** 21)
  const map = await basis.BasisTransformer.create({ method: 'elm', nComponents: 2 ** 16, scale: 1 })
  // The schema takes 96 bytes a column at most.
  await assertRefused(() => map.fit(zeros(1, 2 ** 16 - 1)), TOO_LARGE, needs, 96 * 2 ** 16)
})

test('2^16 outputs of 2^16 inputs leave no room for gradients', async () => {
  const row = zeros(1, 2 ** 16)
  const model = await regressor({ nComponents: 1 })
  model.fit(row, row)
  const needs = /needs 34359738368 bytes/
  await assertRefused(() => model.inputGradient(row), TOO_LARGE, needs)
  await assertRefused(() => model.featureImportances(row), TOO_LARGE, needs, 2 ** 20)
})

test('a matrix cannot lie about its data', async () => {
  const none = new Float64Array(0)
  for (const [data, rows, cols, cause] of [
    [none, 2 ** 16, 2 ** 16, /has 0 values/],
    [new Float64Array(3), 2 ** 32 + 1, 3, /must be counts/],
    [new Float64Array(3), 1, 2 ** 32 + 3, /must be counts/],
    [new Float64Array(3), -1, -3, /must be counts/],
    [new Float64Array(2), 2 ** 31 + 1, 2, /has 2 values/],
    [none, 0, 2 ** 32 - 1, /4294967295/],
    [none, 1e8, 0, /X has 0 /],
    [[], 2 ** 32 - 1, 0, /X has 0 /],
  ]) {
    for (const model of [fitted, formula]) {
      await assertRefused(() => model.predict({ data, rows, cols }), INVALID, cause)
      await assertRefused(() => model.fit({ data, rows, cols }, y), INVALID, cause)
      await assertRefused(() => model.score({ data, rows, cols }, y), INVALID, cause)
    }
    await assertRefused(() => fitted.predictInterval({ data, rows, cols }), INVALID, cause)
  }
})

test('inputs that the memory could not hold are not converted', async () => {
  const holes = new Array(2 ** 32 - 1)
  const labelled = await classifier()
  await assertRefused(() => fitted.fit(X, holes), TOO_LARGE, /y needs/)
  await assertRefused(
    () => fitted.fit(X, y, { sampleWeight: holes }),
    TOO_LARGE,
    /sampleWeight needs/,
  )
  await assertRefused(() => fitted.fit(zeros(2 ** 31, 1), y), TOO_LARGE, /needs 2147483648 bytes/)
  await assertRefused(() => labelled.fit(X, new Uint8Array(2 ** 28)), TOO_LARGE, /y needs/)
  await assertRefused(() => labelled.setParams({ classWeight: holes }), INVALID, /at most 500000/)
  await assertRefused(() => formula.setParams({ operators: holes }), INVALID, /at most 500000/)
})
