// Searches whose candidates the caller scores.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { setImmediate } from 'node:timers/promises'
import { FormulaTransformer, load, SymbolicClassifier, SymbolicRegressor } from '@wlearn/basis/sym'
import { assertClose, flat, points, refusal } from './support/data.mjs'
import { plainScorer } from './support/plain-scorer.mjs'

const X = points(30)
const y = X.map(([u, v]) => 1.5 * u * v + Math.sin(2 * u))
const words = X.map(([u, v]) => (u + v < -0.4 ? 'low' : u + v < 0.4 ? 'middle' : 'high'))
const sampleWeight = X.map((_, row) => row % 4)
const TREE = { population: 16, generations: 2, validationFraction: 0.2 }
const FAMILY = { strategy: 'family', population: 16, generations: 4, terms: 3, polishPasses: 2 }
const CASES = [
  ['a tree', SymbolicRegressor, TREE, y],
  ['a tree classifier', SymbolicClassifier, TREE, words],
  ['a transformer', FormulaTransformer, TREE, y],
  ['a family', SymbolicRegressor, { ...FAMILY, validationFraction: 0.2, ridge: 1e-6 }, y],
  [
    'a family classifier',
    SymbolicClassifier,
    { ...FAMILY, hierarchical: true, ridge: 1e-6 },
    words,
  ],
]

async function later(batch) {
  await setImmediate()
  return batch.score()
}

for (const [name, Class, params, target] of CASES) {
  test(`stepping ${name} with the built-in scores gives the bytes of a plain fit`, async () => {
    const model = await Class.create(params)
    const expected = model.fit(X, target, { sampleWeight }).save()
    const fractions = []
    const onProgress = (_stage, fraction) => fractions.push(fraction)
    const pending = (await Class.create(params)).fit(X, target, {
      sampleWeight,
      onProgress,
      scorer: later,
    })
    assert.ok(pending instanceof Promise)
    assert.deepEqual((await pending).save(), expected)
    assert.deepEqual(
      fractions,
      fractions.toSorted((a, b) => a - b),
    )
    assert.ok(fractions.length > 2 && fractions.at(-1) === 1)
  })

  test(`a scorer in plain JavaScript gives ${name} the built-in losses`, async () => {
    const [datas, aims] = [new Set(), new Set()]
    let batches = 0
    const scorer = async (batch) => {
      const [results, builtIn] = [await plainScorer(batch), batch.score()]
      for (let end = batch.width; end <= builtIn.length; end += batch.width) {
        const losses = builtIn.subarray(end - 2, end)
        assertClose(results.slice(end - 2, end), losses, 1e-6 * (1 + Math.max(...losses)))
      }
      datas.add(batch.data)
      aims.add(batch.targets)
      batches++
      return results
    }
    const model = await (await Class.create(params)).fit(X, target, { sampleWeight, scorer })
    assert.deepEqual((await load(model.save())).predict(X), model.predict(X))
    assert.ok(datas.size === 1 && aims.size < batches)
    if (Class !== FormulaTransformer) assert.ok(model.score(X, target) > 0.6)
  })
}

test("the scorer's losses decide the result", async () => {
  const usesSine = (family) => family.some((value, at) => at % 5 === 2 && value === 4)
  const scorer = (batch) =>
    batch.score().map((value, at) => {
      const isLoss = at % batch.width >= batch.width - 2
      return isLoss && usesSine(batch.candidates[Math.floor(at / batch.width)]) ? 1e6 : value
    })
  const model = await SymbolicRegressor.create({ ...FAMILY, operators: ['mul', 'sin'] })
  assert.match(model.fit(X, y).formula({ format: 'text' }), /sin/)
  assert.doesNotMatch((await model.fit(X, y, { scorer })).formula({ format: 'text' }), /sin/)
})

test('fitTransform takes a scorer too', async () => {
  const model = await FormulaTransformer.create(TREE)
  assert.deepEqual(await model.fitTransform(X, y, { scorer: later }), model.fitTransform(X, y))
})

test('every failure is a rejection that keeps the earlier fit', async () => {
  const model = (await SymbolicRegressor.create(FAMILY)).fit(X, y)
  const before = model.save()
  const mine = new Error('device lost')
  const stop = () => {
    throw mine
  }
  for (const [options, expected] of [
    [{ scorer: 'gpu' }, refusal(/scorer must be a function.*'gpu'/)],
    [{ scorer: stop }, mine],
    [{ scorer: () => Promise.reject(mine) }, mine],
    [{ scorer: later, onProgress: stop }, mine],
    [{ scorer: later, sampleWeights: [] }, refusal(/unknown option 'sampleWeights'/)],
    [{ scorer: () => {} }, refusal(/flat list of numbers; got undefined/)],
    [{ scorer: () => [[1, 1]] }, refusal(/item 0 is \[1, 1\]/)],
    [{ scorer: () => [] }, refusal(/needs \d+ results, 6 for each/)],
    [{ scorer: (batch) => batch.score().fill(Number.NaN) }, refusal(/must be finite/)],
    [{ scorer: (batch) => batch.score().fill(0.1) }, refusal(/exact in float32/)],
    [{ scorer: (batch) => batch.solve([1]) }, refusal(/needs \d+ factors/)],
  ]) {
    await assert.rejects(model.fit(X, y, options), expected)
    assert.deepEqual(model.save(), before)
  }
})

test('a pending fit leaves the old one in use, and has its own copy of the data', async () => {
  const model = await SymbolicRegressor.create(FAMILY)
  const expected = model.fit(X, y).save()
  const old = model.fit(X, y.toReversed()).predict(X)
  const target = Float64Array.from(y)
  const pending = model.fit(X, target, { scorer: later })
  target.fill(0)
  const busy = refusal(/is being fitted/)
  assert.throws(() => model.fit(X, y), busy)
  assert.throws(() => model.setParams({ seed: 1 }), busy)
  await assert.rejects(model.fit(X, y, { scorer: later }), busy)
  assert.throws(() => model.setParams({ seed: 1 }), busy)
  assert.deepEqual(model.predict(X), old)
  assert.deepEqual((await pending).save(), expected)
})

test('disposal ends a pending fit, and a batch that is over is refused', async () => {
  const model = await SymbolicRegressor.create(FAMILY)
  const seen = []
  const scorer = (batch) => {
    if (seen.push(batch) === 2) {
      assert.throws(() => seen[0].score(), refusal(/no longer pending/))
      model.dispose()
    }
    return later(batch)
  }
  await assert.rejects(model.fit(X, y, { scorer }), { name: 'DisposedError' })
  assert.equal(seen.length, 2)
  assert.throws(() => seen[1].score(), refusal(/no longer pending/))
})

test('a scorer does not stand in for Polygrad', async () => {
  const model = await SymbolicRegressor.create({ ...FAMILY, backend: 'polygrad' })
  const refused = { name: 'BackendError', message: /not available in JavaScript/ }
  assert.throws(() => model.fit(X, y), refused)
  await assert.rejects(model.fit(X, y, { scorer: later }), refused)
})

test('disposal does not wait for a scorer that never answers', async () => {
  const model = await SymbolicRegressor.create(FAMILY)
  const pending = model.fit(X, y, { scorer: () => new Promise(() => {}) })
  model.dispose()
  await assert.rejects(pending, { name: 'DisposedError' })
})

test('a pending fitTransform gives the features of X as it was', async () => {
  const model = await FormulaTransformer.create(TREE)
  const expected = model.fitTransform(X, y)
  const reused = flat(X)
  const pending = model.fitTransform(reused, y, { scorer: later })
  reused.data.fill(0)
  assert.deepEqual(await pending, expected)
  await assert.rejects(model.fitTransform('X', y, { scorer: later }), refusal(/X must be/))
})
