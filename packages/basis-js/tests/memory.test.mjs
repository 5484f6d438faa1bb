// The engine's memory: it is given back, and running out of it harms nothing.
import assert from 'node:assert/strict'
import { mock, test } from 'node:test'
import { setImmediate } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { BasisTransformer, load } from '@wlearn/basis'
import { classes, classifier, regressor, X, y } from './support/data.mjs'

const instantiate = mock.method(WebAssembly, 'instantiate')
const survivor = (await regressor()).fit(X, y)
const expected = survivor.predict(X)
const engine = (await instantiate.mock.calls[0].result).instance.exports
const size = () => engine.memory.buffer.byteLength

/** Makes any leak grow the memory, by using up all the free blocks that could hide it. */
function fillFreeSpace() {
  const blocks = []
  for (const start = size(); size() === start; ) blocks.push(engine.basis_alloc(64))
  return () => blocks.forEach(engine.basis_free)
}

/** Allocates all but `spare` bytes of the 1 GiB, without touching them. */
function occupy(spare) {
  const kept = engine.basis_alloc(spare)
  const blocks = []
  for (let bytes = 2 ** 29; bytes >= 8; bytes /= 2) {
    for (let block = engine.basis_alloc(bytes); block; block = engine.basis_alloc(bytes))
      blocks.push(block)
  }
  engine.basis_free(kept)
  return () => blocks.forEach(engine.basis_free)
}

async function assertNoGrowth(rounds, round) {
  const release = fillFreeSpace()
  for (let warmUp = 0; warmUp < 20; warmUp++) await round()
  const before = size()
  // Held, so that the garbage collector cannot do the work of dispose.
  const held = []
  for (let count = 0; count < rounds; count++) held.push(await round())
  assert.equal(size(), before)
  release()
}

const [fewX, fewY, fewClasses] = [X, y, classes].map((values) => values.slice(0, 12))

test('ten thousand rounds of create, fit and dispose do not grow it', async () => {
  await assertNoGrowth(10_000, async () => {
    const model = (await regressor({ nComponents: 8 })).fit(fewX, fewY)
    model.dispose()
    return model
  })
})

test('nor do batches, their solutions and their checkpoints', async () => {
  await assertNoGrowth(1000, async () => {
    const model = await classifier({ nComponents: 8 })
    assert.throws(() => model.partialFit(fewX, fewClasses, { classes: [0, 1] }))
    model.partialFit(fewX, fewClasses, { classes }).predict(fewX)
    assert.throws(() => model.partialFit(fewX, fewClasses.slice(1)))
    model.partialFit(fewX, fewClasses).save({ withState: false })
    model.dispose()
    return model
  })
})

test('nor do refits, results, files and failures', async () => {
  const model = await classifier({ nComponents: 8, classWeight: { 2: 3 } })
  const lying = Buffer.from(model.fit(fewX, fewClasses).save())
  lying.write('"gamma":2', lying.indexOf('"gamma":1'))
  const stop = { onProgress: () => assert.fail('stop') }
  await assertNoGrowth(1500, async () => {
    model.fit(fewX, fewClasses, { onProgress() {} }).score(fewX, fewClasses)
    model.coefficients()
    model.featureImportances(fewX)
    survivor.predictInterval(fewX)
    const reopened = await load(model.save())
    reopened.setParams({ seed: 1 })
    assert.throws(() => model.fit(fewX, fewClasses, stop), /stop/)
    assert.throws(() => model.predict([[1]]), { code: 'ERR_VALIDATION' })
    assert.throws(() => model.setParams({ alpha: 'none' }), { code: 'ERR_VALIDATION' })
    await assert.rejects(load(lying), { code: 'ERR_VALIDATION' })
    return reopened
  })
})

test('the garbage collector frees a model that nobody disposed of', async () => {
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc')
  const wide = { data: new Float64Array(1000), rows: 1, cols: 1000 }
  const forget = async () => {
    ;(await BasisTransformer.create({ method: 'elm', nComponents: 250, scale: 1 })).fit(wide)
  }
  const before = size()
  for (let round = 0; round < 30; round++) {
    await forget() // 2 MB each
    collect()
    await setImmediate()
  }
  assert.ok(size() - before < 30e6, `grew by ${size() - before} bytes`)
})

test('work and results beyond 1 GiB are refused with the bytes needed', async () => {
  const tooLarge = { name: 'ResourceLimitError', message: /\d{10,} bytes/ }
  const huge = await regressor({ nComponents: 40_000 })
  assert.throws(() => huge.fit(X, y), tooLarge)
  assert.throws(() => huge.fit(Array(100_000).fill(Array(100_000).fill(0)), y), tooLarge)
  // 2^32 bytes, which a 32-bit size would take for none.
  const map = (
    await BasisTransformer.create({ method: 'elm', nComponents: 2 ** 14, scale: 1 })
  ).fit([[0]])
  assert.throws(
    () => map.transform({ data: new Uint8Array(2 ** 15), rows: 2 ** 15, cols: 1 }),
    tooLarge,
  )
  assert.deepEqual(survivor.predict(X), expected)
})

test('running out at any point leaves the module and every model usable', async () => {
  const bytes = survivor.save()
  const outcomes = new Set()
  for (let spare = 8; spare < 2 ** 26; spare = Math.ceil(spare * 1.15)) {
    const release = occupy(spare)
    assert.equal(size(), 2 ** 30)
    for (const [name, call] of Object.entries({
      fit: () => survivor.fit(X, y, { onProgress() {} }),
      predict: () => assert.deepEqual(survivor.predict(X), expected),
      save: () => assert.deepEqual(survivor.save(), bytes),
      load: async () => (await load(bytes)).dispose(),
    })) {
      try {
        await call()
        outcomes.add(`${name} ran`)
      } catch (error) {
        assert.equal(error.code, 'ERR_RESOURCE_LIMIT', error)
        outcomes.add(`${name} was refused`)
      }
    }
    release()
    assert.deepEqual(survivor.save(), bytes)
  }
  assert.equal(outcomes.size, 8, [...outcomes].join())
  assert.equal(instantiate.mock.callCount(), 1)
})
