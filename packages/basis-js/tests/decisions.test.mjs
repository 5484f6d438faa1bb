// Checks, thresholds, sets, importances, joint effects and empty results, in JavaScript's shapes.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { BasisClassifier, BasisRegressor, load } from '@wlearn/basis'
import { SymbolicRegressor } from '@wlearn/basis/sym'
import { points } from './support/data.mjs'

const drawn = points(300)
const records = drawn.map(([u, v, w]) => ({ debt: u, age: v, region: w > 0 ? 'North' : 'South' }))
const labels = drawn.map(([u], row) => (u + Math.sin(row * row) > 0.9 ? 'late' : 'fine'))
const fitted = await BasisClassifier.create({ threshold: 'f1', effort: 'fast' })
const model = await load(fitted.fit(records, labels).save())
const invalid = (message) => ({ code: 'ERR_VALIDATION', message })

test('a chosen threshold decides the labels of a loaded model', () => {
  assert.equal(model.getParams().threshold, 'f1')
  assert.ok(model.threshold < 0.5)
  const chances = model.predictProba(records)
  const expected = records.map((_, row) =>
    chances[2 * row + 1] > model.threshold ? 'late' : 'fine',
  )
  assert.deepEqual(model.predict(records), expected)
})

test('a set has a byte for each row and label', () => {
  const rows = [-0.9, 0.6].map((debt) => ({ debt, age: 0, region: 'North' }))
  assert.deepEqual(model.predictSet(rows, 0.98), Uint8Array.of(1, 0, 1, 1))
  assert.throws(() => model.predictSet(rows, '0.9'), invalid(/^coverage must be a number/))
  assert.throws(() => model.predictSet(rows, 1), invalid(/coverage/))
})

test('check names the column that has changed', () => {
  assert.deepEqual(model.check(records), { rows: 300, notes: [] })
  const { notes } = model.check(records.map((each) => ({ ...each, debt: null })))
  assert.deepEqual(
    notes.map(({ kind, column, count }) => [kind, column, count]),
    [['gaps', 'debt', 300]],
  )
})

test('importances and a joint effect need no rows', () => {
  assert.ok(model.featureImportances()[0] > 0.7)
  const { names, kinds, points: at, shares, values } = model.effect(['debt', 'region'])
  assert.deepEqual(
    [names, kinds, at[1]],
    [
      ['debt', 'region'],
      ['number', 'category'],
      ['North', 'South'],
    ],
  )
  assert.deepEqual([shares.length, values.length], [2 * at[0].length, 2 * at[0].length])
  assert.ok(values.at(-1) > values[1] + 2)
})

test('no rows give empty results', async () => {
  const y = drawn.map(([u, v]) => u + v)
  const regressor = (await BasisRegressor.create({ method: 'rff' })).fit(records, y)
  const formula = (await SymbolicRegressor.create({ population: 16, generations: 2 })).fit(drawn, y)
  for (const none of [[], { debt: [], age: [], region: [] }]) {
    const results = [
      ...['predict', 'predictProba', 'decisionFunction', 'predictSet', 'inputGradient'].map(
        (name) => model[name](none),
      ),
      model.explain(none).values,
      model.featureMap(none).data,
      regressor.predict(none),
      regressor.predictInterval(none).lower,
      regressor.predictQuantiles(none, [0.5]).quantiles,
      formula.predict([]),
      formula.predictInterval([]).upper,
    ]
    for (const result of results) assert.equal(result.length, 0)
  }
})
