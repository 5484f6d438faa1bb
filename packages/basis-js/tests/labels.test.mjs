// Labels come back as they were given, and class weights find them.
import assert from 'node:assert/strict'
import { test } from 'node:test'
import { load } from '@wlearn/basis'
import fc from 'fast-check'
import { assertClose, classes, classifier, refusal, X } from './support/data.mjs'

const separable = (count) => Array.from({ length: count }, (_, row) => [3 * row])
const named = classes.map((label) => (label < 0 ? 'low' : 'high'))

test('labels of each kind survive a fit, a save and a load', async () => {
  const model = await classifier()
  const distinct = (label) => fc.uniqueArray(label, { minLength: 2, maxLength: 5 })
  const kinds = [
    fc.string({ unit: 'binary' }),
    fc.string(),
    fc.boolean(),
    fc.integer(),
    fc.maxSafeInteger(),
    fc.bigInt({ min: 2n ** 53n, max: 2n ** 80n }),
  ]
  await fc.assert(
    fc.asyncProperty(fc.oneof(...kinds.map(distinct)), async (labels) => {
      const rows = separable(labels.length)
      const reopened = await load(model.fit(rows, labels).save())
      assert.deepEqual([...reopened.predict(rows)], labels)
      assert.deepEqual(reopened.labels, model.labels)
      assert.equal(reopened.score(rows, labels), 1)
    }),
  )
})

test('whole numbers come back as int32, however they arrive', async () => {
  const model = await classifier()
  for (const y of [[5, -0], Float64Array.of(5, 0), Uint8Array.of(5, 0), [5n, 0n], [[5], [0]]]) {
    assert.deepEqual(model.fit(separable(2), y).predict(separable(2)), Int32Array.of(5, 0))
    assert.deepEqual([model.classes, model.labels], Array(2).fill(Int32Array.of(0, 5)))
  }
})

test('other labels are sorted as Python sorts them, and classes are their positions', async () => {
  const model = (await classifier()).fit(separable(4), ['\u{1f600}', 'b', '\uffee', 'C'])
  assert.deepEqual(model.labels, ['C', 'b', '\uffee', '\u{1f600}'])
  assert.deepEqual(model.classes, Int32Array.of(0, 1, 2, 3))
  model.fit(separable(3), [2 ** 60, 10, 9n])
  assert.deepEqual(model.labels, [9, 10, 2n ** 60n])
})

test('a class whose rows all have weight 0 is absent', async () => {
  const model = (await classifier()).fit(separable(3), ['a', 'b', 'c'], { sampleWeight: [0, 1, 1] })
  assert.deepEqual([model.labels, model.classes], [['b', 'c'], Int32Array.of(1, 2)])
  assert.equal(model.score(separable(3), ['a', 'b', 'c']), 2 / 3)
})

test('score counts an unknown label as a miss, and booleans as 0 and 1', async () => {
  const model = (await classifier()).fit(separable(2), [0, 1])
  assert.equal(model.score(separable(2), [2 ** 40, 1]), 0.5)
  assert.equal(model.score(separable(2), [false, true]), 1)
  assert.throws(() => model.score(separable(2), [0, 0.5]), refusal(/continuous value 0.5 at row 1/))
})

test('every form of classWeight equals the same sample weights', async () => {
  const booleans = classes.map((label) => label < 0)
  for (const [y, label, forms] of [
    [classes, -4, [{ '-4': 3 }, new Map([[-4, 3]]), [[-4n, 3]]]],
    [named, 'low', [{ low: 3 }, [['low', 3]], { low: 3, high: 1, absent: 9 }]],
    [booleans, true, [{ true: 3 }, new Map([[true, 3]]), { 1: 3 }]],
  ]) {
    const sampleWeight = y.map((each) => (each === label ? 3 : 1))
    const expected = (await classifier()).fit(X, y, { sampleWeight }).predictProba(X)
    for (const classWeight of forms) {
      const model = (await classifier({ classWeight })).fit(X, y)
      assertClose(model.predictProba(X), expected, 1e-12)
      assertClose((await load(model.save())).fit(X, y).predictProba(X), expected, 1e-12)
    }
  }
})

test('classWeight is kept as an object, and an equal mapping keeps the fit', async () => {
  const model = await classifier({
    classWeight: new Map([
      ['low', 2],
      ['high', 1],
    ]),
  })
  assert.deepEqual(model.getParams().classWeight, { low: 2, high: 1 })
  assert.equal(model.fit(X, named).setParams({ classWeight: { high: 1, low: 2 } }).isFitted, true)
  assert.equal(model.setParams({ classWeight: { low: 2 } }).isFitted, false)
})

test('a key that is no label is refused, even one that every object has', async () => {
  for (const [key, y] of [
    ['low', classes],
    ['02', classes],
    ['constructor', named],
    ['__proto__', named],
  ]) {
    const model = await classifier({ classWeight: [[key, 2]] })
    assert.throws(
      () => model.fit(X, y),
      refusal(`classWeight names '${key}', which is not a label in y`),
    )
  }
})
