// Saving and loading within JavaScript. tests/cross-language compares both with Python's.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { BasisClassifier, BasisRegressor, load } from '@wlearn/basis'
import fc from 'fast-check'
import { classes, classifier, FAMILY, refusal, regressor, X, y } from './support/data.mjs'

for (const { Class, params, target, use } of FAMILY) {
  test(`a ${Class.name} reopens from bytes in any container`, async () => {
    const model = (await Class.create(params)).fit(X, target)
    const bytes = model.save()
    const unaligned = Uint8Array.from([1, ...bytes, 1]).subarray(1, -1)
    const view = new DataView(unaligned.buffer, 1, bytes.length)
    for (const held of [bytes, bytes.buffer, Buffer.from(bytes), unaligned, view]) {
      for (const reopened of [await load(held), await Class.load(held)]) {
        assert.ok(reopened instanceof Class)
        assert.deepEqual(reopened.getParams(), model.getParams())
        assert.deepEqual(reopened[use](X), model[use](X))
        assert.deepEqual(reopened.save(), bytes)
      }
    }
  })
}

test('the caller may reuse its bytes as soon as load returns', async () => {
  const model = (await regressor()).fit(X, y)
  const bytes = Buffer.from(model.save())
  const pending = load(bytes)
  bytes.fill(0)
  assert.deepEqual((await pending).predict(X), model.predict(X))
})

test('a wrong source gets a message that says what would work', async () => {
  await assert.rejects(load('model.wlrn'), {
    name: 'BundleError',
    message: /takes the bytes of a file/,
  })
  const bytes = (await regressor()).fit(X, y).save()
  await assert.rejects(
    BasisClassifier.load(bytes),
    refusal(/cannot load a wlearn.basis.regressor@1/),
  )
  const pipeline = readFileSync(
    new URL('../../../tests/fixtures/golden/basis/pipeline_nested.wlrn', import.meta.url),
  )
  await assert.rejects(load(pipeline), {
    name: 'RegistryError',
    message: /core's load opens pipelines/,
  })
})

test('any reals and any column names survive the manifest, which stays ASCII', async () => {
  const real = fc.oneof(
    fc.double({ min: 5e-324, max: 2 ** 53 - 1, noNaN: true }),
    fc.integer({ min: 1 }),
  )
  const name = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('__proto__', '1.0', '"r1.0":', '\\', '\ud800'),
  )
  await fc.assert(
    fc.asyncProperty(real, name, async (scale, column) => {
      const model = await regressor({ scale, nComponents: 2 })
      const bytes = Buffer.from(model.fit([{ [column]: 0 }, { [column]: 1 }], [0, 1]).save())
      assert.match(bytes.toString('latin1', 16, 16 + bytes.readUInt32LE(8)), /^[ -~]+$/)
      const reopened = await BasisRegressor.load(bytes)
      assert.deepEqual([reopened.getParams().scale, reopened.featureNamesIn], [scale, [column]])
    }),
  )
})

test('a damaged file is refused with a wlearn error, or predicts as before', async () => {
  const model = (await classifier({ nComponents: 3, classWeight: { 2: 0.5 } })).fit(X, classes)
  const bytes = model.save()
  const damage = fc.tuple(fc.nat(bytes.length - 1), fc.nat(3), fc.uint8Array({ maxLength: 3 }))
  const outcomes = new Set()
  await fc.assert(
    fc.asyncProperty(damage, async ([at, removed, inserted]) => {
      const outcome = await load(
        Uint8Array.from([...bytes].toSpliced(at, removed, ...inserted)),
      ).then(
        (reopened) => assert.deepEqual(reopened.predictProba(X), model.predictProba(X)),
        (error) => assert.match(error.code, /^ERR_(BUNDLE|VALIDATION|REGISTRY)$/) ?? error.code,
      )
      outcomes.add(outcome)
    }),
    { numRuns: 2000 },
  )
  assert.ok(outcomes.has('ERR_BUNDLE') && outcomes.has('ERR_VALIDATION') && outcomes.has(undefined))
})

test('JSON nested beyond the stack is a BundleError', async () => {
  const manifest = Buffer.from(`${'['.repeat(100_000)}${']'.repeat(100_000)}`)
  const header = Buffer.from('WLRN\x01\0\0\0\0\0\0\0\0\0\0\0', 'latin1')
  header.writeUInt32LE(manifest.length, 8)
  await assert.rejects(load(Buffer.concat([header, manifest])), { code: 'ERR_BUNDLE' })
})

test('a buffer that was transferred to a worker gets a wlearn error', async () => {
  const model = (await regressor()).fit(X, y)
  const [bytes, target] = [model.save(), Float64Array.from(y)]
  structuredClone([bytes, target], { transfer: [bytes.buffer, target.buffer] })
  for (const source of [bytes, bytes.buffer]) {
    await assert.rejects(load(source), { name: 'BundleError', message: /transferred/ })
  }
  assert.throws(() => model.fit(X, target), refusal(/y has 0/))
})
