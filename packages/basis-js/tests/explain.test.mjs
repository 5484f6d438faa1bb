// Contributions, effects and constraints, in the shapes that JavaScript gives them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { BasisClassifier, BasisRegressor, load } from '@wlearn/basis'
import { assertClose, classes, classifier, points, refusal, X } from './support/data.mjs'

const [START, DAY] = [Date.UTC(2024, 0, 1), 86_400_000]
const records = points(200, 4).map(([u, v, when, gap]) => ({
  area: gap > 0.8 ? null : 50 + 20 * u,
  region: v > 0 ? 'North' : 'South',
  sold: new Date(START + Math.floor(200 * (when + 1)) * DAY),
  constant: 1,
}))
const prices = records.map(({ area, region }) => (area ?? 80) / 10 + (region === 'North' ? 3 : 0))
// Prices pile up at 11, where the automatic loss would hold predictions.
const plain = await BasisRegressor.create({ loss: 'squared_error' })
const model = await load(plain.fit(records, prices).save())

function totals({ values, baseValues, featureNames, data }) {
  const [cols, scores] = [featureNames.length, baseValues.length / data.length]
  return baseValues.map((base, at) => {
    const first = Math.floor(at / scores) * cols * scores + (at % scores)
    return featureNames.reduce((sum, _, col) => sum + values[first + col * scores], base)
  })
}

test('a record is explained by column, in the order of the model', () => {
  const record = { id: 7, constant: 2, sold: '2024-06-03', region: 'North', area: 65 }
  const explanation = model.explain([record])
  assert.deepEqual(explanation.featureNames, ['area', 'region', 'sold', 'constant'])
  assert.deepEqual(explanation.data, [[65, 'North', '2024-06-03', 2]])
  assertClose(explanation.values, [1.2, 1.5, 0, 0], 0.25)
  assert.equal(explanation.values[3], 0)
  assertClose(totals(model.explain(records)), model.predict(records), 1e-12)
})

test('several classes have a score each, and two have their difference', async () => {
  const three = (await classifier()).fit(X, classes)
  assert.deepEqual(three.explain(X).featureNames, ['x0', 'x1', 'x2'])
  assertClose(totals(three.explain(X)), three.decisionFunction(X), 1e-12)
  const dear = prices.map((price) => price > 7)
  const two = (await BasisClassifier.create()).fit(records, dear)
  const chances = two.predictProba(records).filter((_, at) => at % 2)
  const logistic = (score) => 1 / (1 + Math.exp(-score))
  assertClose(totals(two.explain(records)).map(logistic), chances, 1e-12)
})

test('an effect has levels, numbers or dates, and a band', () => {
  const region = model.effect('region')
  assert.deepEqual(region.points, ['North', 'South'])
  assertClose(region.values, [1.5, -1.5], 0.1)
  assert.ok(region.lower[0] < region.values[0] && region.values[0] < region.upper[0])
  const area = model.effect(0)
  assert.deepEqual([area.name, area.kind, area.points.at(-1)], ['area', 'number', null])
  assertClose([area.values.at(-1) - area.values[0]], [5], 0.2)
  assert.deepEqual(model.effect('sold', records.slice(0, 1)).points, [records[0].sold])
  assert.throws(() => model.effect('Area'), refusal(/effect names 'Area'/))
  assert.throws(() => model.effect(), refusal(/a column's name, or its position/))
})

test('a constraint holds against the data, far beyond it, and survives the file', async () => {
  const waves = X.map(([u, v]) => u + Math.sin(9 * u) + u * v)
  const line = [-1e6, ...Array.from({ length: 200 }, (_, at) => at / 80 - 1.25), 1e6]
  const falls = (fitted) =>
    fitted
      .predict(line.map((u) => [u, -0.9, null]))
      .some((value, at, all) => value < all[at - 1] - 1e-12)
  const free = await BasisRegressor.create({ effort: 'fast' })
  assert.ok(falls(free.fit(X, waves)))
  const bound = await load(
    free
      .setParams({ monotonic: { 0: 1 } })
      .fit(X, waves)
      .save(),
  )
  assert.deepEqual(bound.getParams().monotonic, { 0: 1 })
  assert.deepEqual(bound.resolvedParams.monotonic, { 0: 1 })
  assert.ok(!falls(bound))
})
