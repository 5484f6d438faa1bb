// What the methods return: its layout, and its agreement with plain formulas.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { BasisClassifier, BasisRegressor, BasisTransformer } from '@wlearn/basis'
import {
  assertClose,
  classes,
  classifier,
  flat,
  MAP,
  points,
  regressor,
  wave,
  X,
  y,
} from './support/data.mjs'

const heldOut = points(300, 3, 1000)
const sum = (values) => values.reduce((total, value) => total + value, 0)
const rowsOf = (data, cols) =>
  Array.from({ length: data.length / cols }, (_, row) => [
    ...data.subarray(row * cols, (row + 1) * cols),
  ])

for (const params of [
  {},
  { method: 'elm', nComponents: 100, scale: 2, alpha: 1e-4 },
  { method: 'rvfl', sampling: 'swim', nComponents: 100, scale: 2, alpha: 1e-4 },
  { method: 'rff', nComponents: 128, gamma: 1, alpha: 1e-4, precision: 'float32' },
  { method: 'nystrom', kernel: 'matern32', nComponents: 100, gamma: 0.5, alpha: 1e-4 },
]) {
  test(`learns with ${JSON.stringify(params)}`, async () => {
    const model = (await BasisRegressor.create(params)).fit(X, y)
    const floor = 'alpha' in params ? 0.97 : 0.5
    assert.ok(model.score(heldOut, heldOut.map(wave)) > floor)
    assert.equal(Object.values(model.resolvedParams).includes('auto'), !('method' in params))
    const again = (await BasisRegressor.create(model.resolvedParams)).fit(X, y)
    if (!params.precision) assert.deepEqual(again.predict(heldOut), model.predict(heldOut))
    assert.equal(model.getParams().alpha, params.alpha ?? 'auto')
  })
}

test('scores are features times coefficients, and probabilities their softmax', async () => {
  const model = (await classifier({ readout: 'logistic', alpha: 0.1 })).fit(X, classes)
  const features = model.featureMap(heldOut)
  const readout = model.coefficients()
  assert.deepEqual([features.rows, features.cols, readout.rows, readout.cols], [300, 64, 65, 3])
  const scores = rowsOf(features.data, 64).map((row) =>
    [0, 1, 2].map((k) => sum([...row, 1].map((z, j) => z * readout.data[3 * j + k]))),
  )
  assertClose(model.decisionFunction(heldOut), scores.flat(), 1e-12)
  const softmax = (row) => row.map((score) => Math.exp(score) / sum(row.map(Math.exp)))
  assertClose(model.predictProba(heldOut), scores.flatMap(softmax), 1e-12)
  const best = scores.map((row) => [-4, 2, 9][row.indexOf(Math.max(...row))])
  assert.deepEqual(model.predict(heldOut), Int32Array.from(best))
})

test('two classes have one decision value per row: the log odds of the second', async () => {
  const labels = y.map((value) => (value > 0 ? 'above' : 'below'))
  const model = (await classifier({ readout: 'logistic', alpha: 0.1 })).fit(X, labels)
  const odds = rowsOf(model.predictProba(heldOut), 2).map(([first, second]) => second / first)
  assertClose(model.decisionFunction(heldOut), odds.map(Math.log), 1e-12)
})

test('several outputs are row-major, each as if fitted alone', async () => {
  const Y = X.map((row) => [wave(row), row[2]])
  const both = await regressor()
  assert.equal(both.capabilities.multioutput, undefined)
  both.fit(X, flat(Y))
  assert.equal(both.capabilities.multioutput, true)
  assert.equal(both.nOutputs, 2)
  for (const k of [0, 1]) {
    const alone = (await regressor()).fit(
      X,
      Y.map((row) => row[k]),
    )
    const column = rowsOf(both.predict(heldOut), 2).map((row) => row[k])
    assertClose(column, alone.predict(heldOut), 1e-9)
  }
})

test('inputGradient matches finite differences', async () => {
  const model = (await classifier()).fit(X, classes)
  const rows = heldOut.slice(0, 5)
  const at = (row, col, step) => model.decisionFunction([row.with(col, row[col] + step)])
  const slopes = rows.flatMap((row) =>
    [0, 1, 2].flatMap((k) =>
      row.map((_, col) => (at(row, col, 1e-5)[k] - at(row, col, -1e-5)[k]) / 2e-5),
    ),
  )
  assertClose(model.inputGradient(rows), slopes, 1e-6)
})

test('featureImportances are the shares of the contributions', async () => {
  const model = (await regressor()).fit(X, y)
  const values = rowsOf(model.explain(X).values, 3)
  const sizes = [0, 1, 2].map((col) => sum(values.map((row) => Math.abs(row[col]))))
  assertClose(
    model.featureImportances(X),
    sizes.map((size) => size / sum(sizes)),
    1e-12,
  )
})

test('score is weighted R², or weighted accuracy', async () => {
  const sampleWeight = X.map((_, row) => row % 3)
  const mean = (values) =>
    sum(values.map((value, row) => value * sampleWeight[row])) / sum(sampleWeight)

  const rough = (await regressor({ nComponents: 8 })).fit(X, y)
  const errors = Array.from(rough.predict(X), (value, row) => (value - y[row]) ** 2)
  const r2 = 1 - mean(errors) / mean(y.map((value) => (value - mean(y)) ** 2))
  assertClose([rough.score(X, y, { sampleWeight })], [r2], 1e-12)

  const coarse = (await classifier({ nComponents: 8 })).fit(X, classes)
  const hits = Array.from(coarse.predict(X), (label, row) => Number(label === classes[row]))
  assertClose([coarse.score(X, classes, { sampleWeight })], [mean(hits)], 1e-12)
})

test('a weight acts as that many copies of its row', async () => {
  const sampleWeight = X.map((_, row) => row % 3)
  const repeated = X.flatMap((row, index) => Array(sampleWeight[index]).fill(row))
  const weighted = (await regressor()).fit(X, y, { sampleWeight })
  const copied = (await regressor()).fit(repeated, repeated.map(wave))
  assertClose(weighted.predict(heldOut), copied.predict(heldOut), 1e-9)
})

test('the transformer gives the features of the estimators, and reads y only for SWIM', async () => {
  const map = await BasisTransformer.create(MAP)
  assert.deepEqual(map.fitTransform(X, 'not read'), (await regressor()).fit(X, y).featureMap(X))
  assert.equal(map.outputCols, 64)
  assert.deepEqual(map.transform([]), { data: new Float64Array(), rows: 0, cols: 64 })

  const swim = { method: 'elm', sampling: 'swim', nComponents: 9, scale: 1, task: 'classification' }
  const names = classes.map((label) => `class ${label}`)
  assert.deepEqual(
    (await BasisTransformer.create(swim)).fitTransform(X, names),
    (await BasisClassifier.create({ ...swim, readout: 'ridge', alpha: 1 }))
      .fit(X, classes)
      .featureMap(X),
  )
})

test('a logistic fit that stops early warns, and keeps its model', async (t) => {
  const warn = t.mock.method(console, 'warn', () => {})
  const model = (await classifier({ readout: 'logistic' })).fit(X, classes)
  assert.equal(warn.mock.callCount(), 0)
  model.setParams({ maxIter: 1 }).fit(X, classes)
  assert.deepEqual(model.fitInfo, { iterations: 1, converged: false })
  assert.match(warn.mock.calls[0].arguments[0], /^ConvergenceWarning: .*maxIter=1\)/)
  assert.ok(model.predictProba(X).every(Number.isFinite))
})
