// partialFit: batches equal one fit, checkpoints carry on, and refusals change nothing.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { BasisClassifier, BasisRegressor, load } from '@wlearn/basis'
import fc from 'fast-check'
import {
  assertClose,
  classes,
  classifier,
  flat,
  refusal,
  regressor,
  X,
  y,
} from './support/data.mjs'

const ESTIMATORS = [
  { create: regressor, target: y, first: {}, use: 'predict' },
  { create: classifier, target: classes, first: { classes: [9, 2, -4] }, use: 'decisionFunction' },
]
const weights = X.map((_, row) => (row + 1) % 4)
const cuts = fc.array(fc.integer({ min: 1, max: X.length }), { maxLength: 12 })

function feed(model, target, starts, options) {
  const bounds = [0, ...starts.toSorted((a, b) => a - b), X.length]
  for (const [index, stop] of bounds.slice(1).entries()) {
    const [rows, values, sampleWeight] = [X, target, weights].map((all) =>
      all.slice(bounds[index], stop),
    )
    assert.equal(model.partialFit(rows, values, { sampleWeight, ...options }), model)
  }
  return model
}

for (const { create, target, first, use } of ESTIMATORS) {
  const started = async () =>
    (await create()).partialFit(X.slice(0, 50), target.slice(0, 50), first)

  test(`${create.name}: any batching equals one fit`, async () => {
    const expected = (await create()).fit(X, target, { sampleWeight: weights })[use](X)
    await fc.assert(
      fc.asyncProperty(cuts, async (starts) => {
        assertClose(feed(await create(), target, starts, first)[use](X), expected, 1e-9)
      }),
      { numRuns: 25 },
    )
  })

  test(`${create.name}: every method sees the latest batch`, async () => {
    const whole = (await create()).fit(X, target)
    for (const call of [
      (model) => model.predict(X),
      (model) => [model.score(X, target)],
      (model) => model.coefficients().data,
      (model) => model.inputGradient(X),
      (model) => {
        const { values, baseValues } = model.explain(X)
        return [[...values, ...baseValues].reduce((sum, value) => sum + value)]
      },
    ]) {
      const model = await started()
      call(model)
      assertClose(call(model.partialFit(X.slice(50), target.slice(50))), call(whole), 1e-8)
    }
  })

  test(`${create.name}: a checkpoint carries on exactly`, async () => {
    const model = await started()
    const checkpoint = model.save()
    const resumed = await load(checkpoint)
    assert.deepEqual(resumed[use](X), model[use](X))
    assert.deepEqual(model.save(), checkpoint)
    assert.deepEqual(resumed.partialFit(X, target).save(), model.partialFit(X, target).save())
  })

  test(`${create.name}: a model without state is never restarted`, async () => {
    const stream = await started()
    const final = stream.save({ withState: false })
    assert.match(Buffer.from(final).toString(), /"wlearn\.basis\.\w+@1"/)
    assertClose((await load(final))[use](X), stream[use](X), 1e-12)
    for (const model of [await load(final), stream.fit(X, target)]) {
      const before = model.save()
      assert.throws(() => model.partialFit(X, target, first), refusal(/no streaming state/))
      assert.deepEqual(model.save({ withState: false }), before)
    }
  })

  test(`${create.name}: a bad batch changes nothing`, async () => {
    const model = await started()
    const before = model.save()
    for (const [batch, message] of [
      [[X.with(7, [0, Number.POSITIVE_INFINITY, 0]), target], /row 7, column 1/],
      [[X, target.slice(1)], /199 rows/],
      [[X, target, { sampleWeight: weights.with(3, -1) }], /row 3/],
      [[X, target, { classes: [2, 9] }], /classes/],
      [[X, target, { sample_weight: weights }], /unknown option/],
    ]) {
      assert.throws(() => model.partialFit(...batch), refusal(message))
    }
    assert.throws(() => model.save({ withState: 0 }), refusal(/true or false/))
    assert.deepEqual(model.save(), before)
    model.dispose()
    assert.throws(() => model.partialFit(X, target, first), { name: 'DisposedError' })
  })
}

test('single rows, a large offset and a tiny alpha leave residuals that solve the ridge problem', async () => {
  const alpha = 1e-10
  const model = await regressor({ nComponents: 16, alpha })
  for (const [row, inputs] of X.entries()) model.partialFit(flat([inputs]), [y[row] + 1e6])
  const residuals = model.predict(X).map((value, row) => y[row] + 1e6 - value)
  const { data, cols } = model.featureMap(X)
  const slopes = model.coefficients().data.slice(0, cols)
  const gradient = slopes.map((slope, col) =>
    residuals.reduce((sum, value, row) => sum + value * data[row * cols + col], -alpha * slope),
  )
  // A prediction near 1e6 is rounded to 1e-10, and there are 200.
  assertClose([...gradient, residuals.reduce((sum, value) => sum + value)], Array(17).fill(0), 1e-7)
  const { lower, upper } = (await regressor()).partialFit(X, y).predictInterval(X)
  assert.ok(lower.every((bound, row) => bound < upper[row]))
})

test('labels of any type may arrive one class at a time', async () => {
  for (const labels of [
    ['ant', 'bee', 'cat'],
    [false, true],
    [1, 2 ** 40, 2n ** 60n],
  ]) {
    const target = classes.map((code) => labels[[-4, 2, 9].indexOf(code) % labels.length])
    const model = await classifier()
    for (const label of labels.toReversed()) {
      const rows = X.filter((_, row) => target[row] === label)
      model.partialFit(rows, Array(rows.length).fill(label), { classes: new Set(target) })
    }
    assert.deepEqual(model.labels, labels)
    assertClose(model.predictProba(X), (await classifier()).fit(X, target).predictProba(X), 1e-9)
  }
})

test('with automatic settings, batches sorted by class equal one fit', async () => {
  const order = [...X.keys()].sort((a, b) => classes[a] - classes[b])
  const [rows, labels] = [X, classes].map((values) => order.map((row) => values[row]))
  const create = () => BasisClassifier.create({ effort: 'fast' })
  const [model, whole] = [await create(), (await create()).fit(rows, labels)]
  for (const [start, end] of [[0, 1], [1, 80], [80]]) {
    model.partialFit(rows.slice(start, end), labels.slice(start, end), { classes })
  }
  assert.deepEqual(model.resolvedParams, whole.resolvedParams)
  assert.deepEqual(model.featureMap(X), whole.featureMap(X))
  assert.deepEqual(model.coefficients(), whole.coefficients())
  assert.deepEqual(model.save({ withState: false }), whole.save())
})

test('a checkpoint with automatic settings holds no row, and learns a later level', async () => {
  const records = X.map(([u, v], row) => ({ u, v, town: row > 120 && row % 2 ? 'new' : 'old' }))
  const target = records.map(({ u, town }) => u + (town === 'new' ? 3 : 0))
  const model = await BasisRegressor.create({ effort: 'fast' })
  const checkpoint = Buffer.from(
    model.partialFit(records.slice(0, 100), target.slice(0, 100)).save(),
  )
  const held = ({ u, v }) => checkpoint.includes(Buffer.from(Float64Array.of(u, v).buffer))
  assert.equal(records.some(held), false)
  const resumed = await load(checkpoint)
  assert.deepEqual(resumed.predict(records), model.predict(records))
  assert.ok(resumed.partialFit(records.slice(100), target.slice(100)).score(records, target) > 0.99)
})
