// Data as users hold it gives the same result as clean data, or a message that names the cause.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { runInNewContext } from 'node:vm'
import { BasisTransformer, load } from '@wlearn/basis'
import fc from 'fast-check'
import { flat, MAP, refusal, regressor, X, y } from './support/data.mjs'

const TYPES = [
  Array,
  Float64Array,
  Float32Array,
  Int32Array,
  Uint32Array,
  Int16Array,
  Uint8Array,
  Uint8ClampedArray,
]
const records = X.map(([u, v, w]) => ({ u, v, w }))

test('every container of the same numbers gives the same model', async () => {
  const model = await regressor({ nComponents: 5, gamma: 0.01 })
  const cell = fc.integer({ min: 0, max: 100 })
  const tables = fc
    .integer({ min: 1, max: 4 })
    .chain((cols) =>
      fc.array(fc.array(cell, { minLength: cols, maxLength: cols }), { minLength: 1 }),
    )
  fc.assert(
    fc.property(tables, fc.constantFrom(...TYPES), (rows, Type) => {
      const target = rows.map((row) => row[0] + 1)
      const clean = model.fit(rows, target, { sampleWeight: target }).save()
      const padded = Type.from([9, ...rows.flat(), 9])
      const view = {
        ...flat(rows),
        data: Type === Array ? padded.slice(1, -1) : padded.subarray(1, -1),
      }
      for (const held of [flat(rows, Type), view, rows.map((row) => Type.from(row))]) {
        const column = Type.from(target)
        assert.deepEqual(model.fit(held, column, { sampleWeight: column }).save(), clean)
      }
    }),
  )
})

test('booleans, bigints, columns, frozen rows and other realms are plain numbers', async () => {
  const model = await regressor()
  const rows = [
    [0, 1],
    [1, 0],
    [1, 1],
  ]
  const clean = model.fit(rows, [1, 0, 1]).save()
  for (const [heldX, heldY] of [
    [rows.map((row) => row.map(Boolean)), [true, false, true]],
    [
      flat(
        rows.map((row) => row.map(BigInt)),
        BigInt64Array,
      ),
      BigInt64Array.of(1n, 0n, 1n),
    ],
    [Object.freeze(rows.map(Object.freeze)), [[1], [0], [1]]],
    [
      runInNewContext('({data: Float64Array.of(0, 1, 1, 0, 1, 1), rows: 3, cols: 2})'),
      flat([[1], [0], [1]]),
    ],
    [{ data: Buffer.from(rows.flat()), rows: 3, cols: 2 }, runInNewContext('[1, 0, 1]')],
  ]) {
    assert.deepEqual(model.fit(heldX, heldY, null).save(), clean)
  }
})

test("the caller's arrays are not written to", async () => {
  const given = [flat(X), Float64Array.from(y), { sampleWeight: Float64Array.from(y, Math.abs) }]
  const copy = structuredClone(given)
  ;(await regressor()).fit(...given).score(...given)
  assert.deepEqual(given, copy)
})

test('rows that are objects go by name, also after a save and load', async () => {
  const expected = (await regressor()).fit(X, y).predict(X)
  const model = await load((await regressor()).fit(records, y).save())
  assert.deepEqual(model.featureNamesIn, ['u', 'v', 'w'])
  assert.deepEqual(model.predict(X.map(([u, v, w]) => ({ w, note: 'ignored', u, v }))), expected)
  assert.deepEqual(model.predict(X), expected)
  assert.throws(
    () => model.predict([{ u: 1, W: 2, v: 3 }]),
    refusal(/lacks columns .*: 'w'; it has 'u', 'W', 'v'/),
  )
  assert.equal(model.fit(X, y).featureNamesIn, undefined)
})

test('NaN, null, undefined and a hole are one kind of gap', async () => {
  const model = await regressor()
  const expected = model.fit(flat(X.with(7, [0, Number.NaN, 0])), y).save()
  const holed = Object.assign(Array(3), { 0: 0, 2: 0 })
  for (const row of [[0, null, 0], [0, undefined, 0], holed]) {
    assert.deepEqual(model.fit(X.with(7, row), y).save(), expected)
  }
})

test('fitTransform names its columns as fit does', async () => {
  const map = await BasisTransformer.create(MAP)
  assert.deepEqual(map.fitTransform(records), map.transform(X))
  assert.deepEqual(map.featureNamesIn, ['u', 'v', 'w'])
})

const withCell = (value) => X.with(7, [0, value, 0])
const withRecord = (record) => records.with(7, record)

for (const [name, args, message] of [
  ['infinity', [withCell(1 / 0), y], /^X has infinity at row 7, column 1;/],
  ['a stray word', [withCell('one'), y], /^column 1 of X is ambiguous: .* 'one' at row 7;/],
  ['a date among numbers', [withCell(new Date(0)), y], /^column 1 .* '1970-01-01T.*' at row 7;/],
  ['three dimensions', [withCell([1]), y], /^X has the value \[1\] at row 7, column 1;/],
  ['a missing row', [X.with(7, undefined), y], /^X is ragged: row 7 is undefined/],
  ['one row alone', [[1, 2, 3], [1]], /^X must be 2-D .* or \[X\] for one row$/],
  ['a bare typed array', [flat(X).data, y], /^X must be 2-D/],
  ['no X', [undefined, y], /^X must be an array .* got undefined$/],
  ['a promise', [Promise.resolve(X), y], /got an object of type Promise$/],
  ['one record alone', [records[0], [1]], /; got \{u: .*\}\. One record is \[X\]$/],
  ['a short column', [{ u: [1, 2], v: [2] }, [1, 2]], /column 'v' has length 1, among 2 rows$/],
  ['a value among columns', [{ u: [1, 2], v: 2 }, [1, 2]], /column 'v' is 2, among 2 rows$/],
  ['a sparse matrix', [{ ...flat(X), indptr: [] }, y], /^X is sparse/],
  [
    'the wrong length',
    [{ ...flat(X), cols: 2 }, y],
    /^X.data has 600 values, but 200 rows of 2 need 400$/,
  ],
  [
    'sizes as text',
    [{ ...flat(X), rows: '200' }, y],
    /^X.rows and X.cols must be counts; got '200' and 3$/,
  ],
  ['negative sizes', [{ ...flat(X), rows: -200, cols: -3 }, y], /must be counts/],
  [
    'an array among objects',
    [withRecord([0, 0, 0]), y],
    /row 7 is \[0, 0, 0\], but row 0 is an object$/,
  ],
  ['text in y', [X, y.with(3, 'high')], /^y has 'high' at row 3/],
  ['a gap in y', [X, y.with(3, null)], /^y has (NaN|a missing value) at row 3/],
  [
    'weights as options',
    [X, y, y],
    /^options must be an object, \{sampleWeight, onProgress, groups\}/,
  ],
  ["Python's option", [X, y, { sample_weight: y }], /^unknown option 'sample_weight'/],
  ['a bar for progress', [X, y, { onProgress: true }], /^onProgress must be a function/],
  ['one weight', [X, y, { sampleWeight: 2 }], /^sampleWeight must be an array .* got 2$/],
]) {
  test(`refuses ${name}`, async () => {
    const model = (await regressor()).fit(X, y)
    const before = model.save()
    assert.throws(() => model.fit(...args), refusal(message))
    assert.deepEqual(model.save(), before)
  })
}

test('anything at all as X gives finite predictions or a ValidationError', async () => {
  const model = (await regressor()).fit([[0], [1]], [0, 1])
  const value = fc.anything({
    withBigInt: true,
    withTypedArray: true,
    withSparseArray: true,
    withNullPrototype: true,
    maxDepth: 2,
  })
  const held = fc.oneof(
    value,
    fc.array(fc.tuple(value)),
    fc.record({ data: value, rows: fc.nat(3), cols: fc.nat(1) }),
  )
  fc.assert(
    fc.property(held, (rows) => {
      try {
        return model.predict(rows).every(Number.isFinite)
      } catch (error) {
        return error.code === 'ERR_VALIDATION'
      }
    }),
    { numRuns: 500 },
  )
})
