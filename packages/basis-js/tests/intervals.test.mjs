// Intervals, quantiles and the log link.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { BasisRegressor, load } from '@wlearn/basis'
import { assertClose, points, refusal, regressor, wave, X, y } from './support/data.mjs'

test('intervals cover about the fraction asked for', async () => {
  const noisy = (rows) => rows.map((row) => wave(row) + 0.3 * row[4])
  const [train, fresh] = [points(2000, 5), points(2000, 5, 5000)]
  const inputs = (rows) => rows.map((row) => row.slice(0, 2))
  const model = (await regressor()).fit(inputs(train), noisy(train))
  for (const coverage of [undefined, 0.5]) {
    const { lower, upper } = model.predictInterval(inputs(fresh), coverage)
    const inside = noisy(fresh).filter((value, row) => lower[row] <= value && value <= upper[row])
    assertClose([inside.length / 2000], [coverage ?? 0.9], 0.04)
  }
  assert.throws(
    () => model.predictInterval([[0, 0]], '0.9'),
    refusal(/coverage must be a number or a list of numbers; got '0.9'/),
  )
})

test("results are wlearn's Predictions, by row, output and level", async () => {
  const targets = points(200, 5).map((row, at) => [y[at] + row[3], 100 + 9 * row[4]])
  const model = (await BasisRegressor.create()).fit(X, targets)
  const rows = X.slice(0, 3)
  const { quantiles, ...axes } = model.predictQuantiles(rows, [0.05, 0.25, 0.75, 0.95])
  assert.deepEqual(axes, {
    taskKind: 'multioutput',
    rows: 3,
    targetCount: 2,
    quantileLevels: Float64Array.of(0.05, 0.25, 0.75, 0.95),
  })
  const pick = (...levels) =>
    [0, 1, 2, 3, 4, 5].flatMap((cell) => levels.map((level) => quantiles[4 * cell + level]))
  const both = model.predictInterval(rows, Float32Array.of(0.5, 0.9))
  assertClose(both.interval, pick(1, 2, 0, 3), 1e-5)
  assertClose(both.lower, pick(1, 0), 1e-5)
  assertClose(both.upper, pick(2, 3), 1e-5)
  const { lower, upper, coverageLevels } = model.predictInterval(rows)
  assert.deepEqual(coverageLevels, Float64Array.of(0.9))
  assert.ok(model.predict(rows).every((value, at) => lower[at] < value && value < upper[at]))
  assert.deepEqual((await load(model.save())).predictInterval(rows, both.coverageLevels), both)
  assert.ok(model.capabilities.predictInterval && model.capabilities.predictQuantiles)
})

test('bad levels are refused', async () => {
  const model = (await regressor()).fit(X, y)
  for (const levels of [undefined, null, [], [0.5, 0.5], [[0.5]], [0.1, '0.9'], 2, [Number.NaN]]) {
    assert.throws(() => model.predictQuantiles(X, levels), refusal(/^levels must be/))
  }
})

test('counts get no negative prediction or bound', async () => {
  const counts = points(200, 4).map(([u, v, , noise]) => Math.floor(Math.exp(2 * u + v + noise)))
  for (const loss of ['auto', 'poisson']) {
    const model = (await BasisRegressor.create({ loss })).fit(X, counts)
    const far = X.map((row) => row.map((value) => 3 * value))
    assert.ok(Math.min(...model.predict(far), ...model.predictInterval(far, 0.99).lower) >= 0)
    assert.ok(model.score(X, counts) > 0.5)
  }
})
