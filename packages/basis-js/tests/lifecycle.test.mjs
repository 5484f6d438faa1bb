// Parameters, refits, progress and disposal, alike in every class.
import assert from 'node:assert/strict'
import { describe, test } from 'node:test'
import * as basis from '@wlearn/basis'
import fc from 'fast-check'
import { FAMILY, refusal, regressor, X, y } from './support/data.mjs'

for (const { Class, params, target, use } of FAMILY) {
  describe(Class.name, () => {
    const fitted = async () => (await Class.create(params)).fit(X, target)

    test('is unusable before fit and after dispose', async () => {
      const model = await Class.create(params)
      assert.equal(model.isFitted, false)
      for (const call of [() => model[use](X), () => model.save(), () => model.nFeaturesIn]) {
        assert.throws(call, {
          name: 'NotFittedError',
          message: `this ${Class.name} is not fitted; call fit first`,
        })
      }
      assert.equal(model.fit(X, target), model)
      assert.deepEqual([model.isFitted, model.nFeaturesIn, model.nComponents], [true, 3, 64])
      model.dispose()
      model.dispose()
      assert.equal(model.isFitted, false)
      for (const call of [
        () => model[use](X),
        () => model.fit(X, target),
        () => model.setParams({}),
      ]) {
        assert.throws(call, basis.DisposedError)
      }
    })

    test('points from new to create', () => {
      assert.throws(() => new Class(params), refusal(/use `await create\(params\)`/))
    })

    test('copies its parameters, as they were when create was called', async () => {
      const given = { ...params, seed: 1, scale: undefined }
      const pending = Class.create(given)
      given.seed = 2
      const model = await pending
      model.getParams().seed = 3
      assert.deepEqual([model.getParams().seed, model.getParams().scale], [1, 'auto'])
    })

    test('keeps its fit unless a parameter really changes', async () => {
      const model = await fitted()
      assert.equal(model.setParams({ ...model.getParams(), nJobs: 4, gamma: undefined }), model)
      assert.throws(() => model.setParams({ seed: 7, sampling: 'swim' }), refusal(/needs method/))
      assert.deepEqual(
        [model.isFitted, model.getParams().seed, model.getParams().nJobs],
        [true, 42, 4],
      )
      assert.equal(model.setParams({ seed: 7 }).isFitted, false)
    })

    test('is left as it was by a failed or interrupted fit', async () => {
      const model = await fitted()
      const before = model.save()
      assert.throws(
        () => model.fit(X.with(5, [0, Number.POSITIVE_INFINITY, 0]), target),
        refusal(/row 5, column 1/),
      )
      let reports = 0
      model.fit(X, target, { onProgress: () => reports++ })
      assert.ok(reports >= 2)
      for (const stopAt of [1, 2]) {
        let calls = 0
        const stop = new Error('stop')
        const onProgress = () => {
          if (++calls === stopAt) throw stop
        }
        assert.throws(
          () => model.fit(X.slice(0, 50), target.slice(0, 50), { onProgress }),
          (error) => error === stop,
        )
        assert.equal(calls, stopAt)
      }
      assert.deepEqual(model.save(), before)
    })

    test('returns results that belong to the caller', async () => {
      const model = await fitted()
      const first = model[use](X)
      const kept = structuredClone(first)
      model.fit(X.slice(0, 50), target.slice(0, 50))[use](X)
      model.dispose()
      assert.deepEqual(first, kept)
      const data = first.data ?? first
      assert.equal(data.buffer.byteLength, data.byteLength)
    })
  })
}

test('progress runs from 0 to 1 in each stage', async () => {
  const reports = []
  ;(await regressor()).fit(X, y, {
    onProgress: (stage, fraction) => reports.push([stage, fraction]),
  })
  assert.ok(
    reports.every(([stage, fraction]) => /^[a-z]/.test(stage) && fraction >= 0 && fraction <= 1),
  )
  assert.deepEqual([reports[0][1], reports.at(-1)[1]], [0, 1])
})

test('a progress callback may use this model and fit another', async () => {
  const [model, other, plain] = await Promise.all([regressor(), regressor(), regressor()])
  const old = model.fit(X, y.toReversed()).predict(X)
  let inner = 0
  model.fit(X, y, {
    onProgress() {
      assert.deepEqual(model.predict(X), old)
      other.fit(X, y, { onProgress: () => inner++ })
      assert.throws(() => other.fit([], []), basis.ValidationError)
    },
  })
  assert.ok(inner > 0)
  assert.deepEqual([model.save(), other.save()], Array(2).fill(plain.fit(X, y).save()))
})

test('a fit is dropped if its callback disposes of the model or changes it', async () => {
  const [disposed, changed] = await Promise.all([regressor(), regressor()])
  assert.throws(
    () => disposed.fit(X, y, { onProgress: () => disposed.dispose() }),
    basis.DisposedError,
  )
  assert.throws(
    () => changed.fit(X, y, { onProgress: () => changed.setParams({ alpha: 5 }) }),
    basis.CancelledError,
  )
  assert.deepEqual([disposed.isFitted, changed.isFitted], [false, false])
})

test('a getter in the data cannot make a call read a freed fit', async () => {
  const model = (await regressor()).fit(X, y)
  const row = Object.defineProperty([0, 0, 0], 1, { get: () => model.dispose() ?? 0 })
  assert.throws(() => model.predict([row]), basis.DisposedError)
})

test('refusals name the parameter as JavaScript spells it', async () => {
  for (const [params, message] of [
    [{ n_components: 8 }, "unknown parameter 'n_components'; use 'nComponents'"],
    [{ nComponents: 0 }, /^nComponents must be an integer/],
    [{ seed: 1n }, /got the bigint 1$/],
    [{ method: Symbol('rff') }, /got Symbol\(rff\)$/],
    [JSON.parse('{"__proto__": 1}'), /^unknown parameter '__proto__'/],
    ['rff', /^parameters must be an object/],
    [new Map([['alpha', 1]]), /got an object of type Map$/],
  ]) {
    await assert.rejects(basis.BasisRegressor.create(params), refusal(message))
  }
})

test('any value is either kept as JSON or refused by name', async () => {
  const model = await basis.BasisClassifier.create()
  const anything = fc.anything({
    withBigInt: true,
    withMap: true,
    withDate: true,
    withNullPrototype: true,
    withSparseArray: true,
    withTypedArray: true,
    stringUnit: 'binary',
  })
  const names = fc.constantFrom(...Object.keys(model.getParams()))
  fc.assert(
    fc.property(names, anything, (name, value) => {
      const before = model.getParams()
      try {
        model.setParams({ [name]: value })
      } catch (error) {
        assert.equal(error.code, 'ERR_VALIDATION')
        assert.match(error.message.replace(/[_ ]/g, ''), new RegExp(name, 'i'))
        assert.deepEqual(model.getParams(), before)
      }
      assert.deepEqual(JSON.parse(JSON.stringify(model.getParams())), model.getParams())
      model.setParams(before)
    }),
    { numRuns: 500 },
  )
})

test('errors have a name and a code, and match by code', () => {
  const error = new basis.ValidationError('no')
  assert.deepEqual(
    [error.name, error.code, `${error}`],
    ['ValidationError', 'ERR_VALIDATION', 'ValidationError: no'],
  )
  class Narrower extends basis.ValidationError {}
  const matches = (value) =>
    [basis.WlearnError, basis.ValidationError, basis.BundleError, Narrower].map(
      (Class) => value instanceof Class,
    )
  assert.deepEqual(matches(error), [true, true, false, false])
  assert.deepEqual(matches(new Narrower()), [true, true, false, true])
  for (const other of [null, new Error(), { code: 'ERR_VALIDATION' }]) {
    assert.deepEqual(matches(other), [false, false, false, false])
  }
})
