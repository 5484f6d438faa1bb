// @wlearn/basis/score gives what the main entry gives, bit for bit.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import * as full from '@wlearn/basis'
import { load } from '@wlearn/basis/score'
import { regressor, X, y } from './support/data.mjs'

const FIXTURES = new URL('../../../tests/fixtures/formats/', import.meta.url)
const read = (name) => readFileSync(new URL(name, FIXTURES))

const CALLS = {
  regressor: [['predict'], ['predictInterval', 0.8], ['predictQuantiles', [0.1, 0.5]]],
  classifier: [['predict'], ['predictProba'], ['predictSet', 0.8], ['decisionFunction']],
}

/** An older file has no intervals or sets, and both entries must then refuse in the same words. */
function outcome(model, method, ...given) {
  try {
    return model[method](...given)
  } catch (error) {
    if (method === 'predict' || error.name !== 'ValidationError') throw error
    return error.message
  }
}

for (const name of readdirSync(FIXTURES)) {
  const [, kind] = /^(regressor|classifier)-.*\.wlrn$/.exec(name) ?? []
  if (!kind || name.includes('checkpoint')) continue
  test(`${name} gives the main entry's results`, async () => {
    const [scorer, model] = await Promise.all([load(read(name)), full.load(read(name))])
    const few = JSON.parse(read(name.replace('.wlrn', '.json'))).X
    assert.equal(scorer.kind, kind)
    for (const field of ['nFeaturesIn', 'featureNamesIn', 'labels', 'nOutputs']) {
      assert.deepEqual(scorer[field], model[field])
    }
    for (const rows of [few.slice(0, 1), [...few, ...few, ...few]]) {
      for (const [method, ...rest] of [...CALLS[kind], ['explain', { words: true }]]) {
        assert.deepEqual(
          outcome(scorer, method, rows, ...rest),
          outcome(model, method, rows, ...rest),
        )
      }
    }
  })
}

test('it says which files it cannot open', async () => {
  for (const name of ['transformer-1.wlrn', 'sym-regressor-1.wlrn']) {
    await assert.rejects(load(read(name)), { name: 'RegistryError', message: /and classifiers/ })
  }
  await assert.rejects(load(read('regressor-4.wlrn').subarray(0, 99)), { name: 'BundleError' })
  const stream = (await regressor()).partialFit(X, y)
  await assert.rejects(load(stream.save()), { message: /without its state/ })
  assert.deepEqual((await load(stream.save({ withState: false }))).predict(X), stream.predict(X))
})

test('a disposed model refuses calls', async () => {
  const model = await load((await regressor()).fit(X, y).save())
  model.dispose()
  model.dispose()
  assert.throws(() => model.predict(X), { name: 'DisposedError' })
})
