// The seam with @wlearn/core: against the double, or the real copy that WLEARN_CORE names.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { describe, test } from 'node:test'
import * as basis from '@wlearn/basis'
import fc from 'fast-check'
import {
  assertClose,
  classes,
  classifier,
  FAMILY,
  flat,
  MAP,
  regressor,
  X,
  y,
} from './support/data.mjs'
import { CORE, Project, ROOT } from './support/project.mjs'

const ESTIMATORS = [
  { Class: basis.BasisRegressor, task: 'regression', target: y },
  { Class: basis.BasisClassifier, task: 'classification', target: classes },
]

function frozen(value) {
  for (const item of Object.values(value)) if (item instanceof Object) frozen(item)
  return Object.freeze(value)
}

/** Draws from a search space as AutoML does: a name whose condition fails is left out. */
function candidates(space) {
  const draw = ({ type, values, low: min, high: max }) => {
    if (type === 'categorical') return fc.constantFrom(...values)
    assert.match(type, /^(int_)?(log_)?uniform$/)
    return type.startsWith('int') ? fc.integer({ min, max }) : fc.double({ min, max, noNaN: true })
  }
  const drawn = fc.record(
    Object.fromEntries(Object.entries(space).map(([name, each]) => [name, draw(each)])),
  )
  const active = (all, name) =>
    Object.entries(space[name].condition ?? {}).every(([parent, value]) => {
      assert.ok(parent in space)
      return all[parent] === value && active(all, parent)
    })
  return drawn.map((all) =>
    Object.fromEntries(Object.entries(all).filter(([name]) => active(all, name))),
  )
}

describe(`with ${process.env.WLEARN_CORE ? 'the real core' : 'the double of core'}`, () => {
  // It arrives after the package, which must notice it at the next create.
  const core = createRequire(import.meta.url)(CORE)

  test("core's load opens every type of file", async () => {
    const typeIds = new Set()
    for (const { Class, params, target, use } of FAMILY) {
      for (const change of [{}, { sampling: 'swim' }, { activation: 'sigmoid' }]) {
        const model = await Class.create({ ...params, method: 'elm', scale: 1, ...change })
        const bytes = model.fit(X, target).save()
        typeIds.add(/"typeId":"(.*?)"/.exec(Buffer.from(bytes))[1])
        const reopened = await core.load(Uint8Array.from([0, ...bytes]).subarray(1))
        assert.ok(reopened instanceof Class)
        assert.deepEqual([reopened[use](X), reopened.save()], [model[use](X), bytes])
      }
    }
    assert.equal(typeIds.size, 8)
  })

  test("errors are core's, and match our classes too", async () => {
    const ours = { ...basis }
    const model = await regressor()
    for (const [name, call] of Object.entries({
      NotFittedError: async () => model.predict(X),
      ValidationError: () => regressor({ alpha: -1 }),
      BundleError: () => basis.load(new Uint8Array(3)),
      ResourceLimitError: async () => model.setParams({ nComponents: 40_000 }).fit(X, y),
      DisposedError: async () => model.dispose() ?? model.save(),
    })) {
      await assert.rejects(
        call,
        (error) => error instanceof core[name] && error instanceof ours[name],
      )
    }
  })

  test('a Pipeline passes weights to each step, saves and reloads', async () => {
    const swim = {
      method: 'rvfl',
      sampling: 'swim',
      nComponents: 6,
      scale: 1,
      task: 'classification',
    }
    const steps = async () => [
      await basis.BasisTransformer.create(swim),
      await classifier({ classWeight: new Map([[2, 3]]) }),
    ]
    const options = { sampleWeight: Float64Array.from(X, (_, row) => row % 3) }
    const [map, head] = await steps()
    const expected = head
      .fit(map.fitTransform(X, classes, options), classes, options)
      .predictProba(map.transform(X))

    const owned = await steps()
    const pipeline = new core.Pipeline([
      ['map', owned[0]],
      ['head', owned[1]],
    ])
    await pipeline.fit(X, Float64Array.from(classes), options)
    assert.deepEqual(await pipeline.predictProba(X), expected)
    assert.deepEqual(await (await core.load(pipeline.save())).predictProba(X), expected)
    pipeline.dispose()
    assert.throws(() => owned[0].transform(X), core.DisposedError)
  })

  test('a nested Pipeline that Python saved predicts alike', async () => {
    const golden = (extension) =>
      readFileSync(`${ROOT}/tests/fixtures/golden/basis/pipeline_nested.${extension}`)
    const { X_test, predict_proba } = JSON.parse(golden('json'))
    const pipeline = await core.load(golden('wlrn'))
    assertClose(await pipeline.predictProba(X_test), predict_proba.flat(), 1e-12)
  })

  test("a loader of the caller's stays until registerBasisLoaders", async () => {
    const bytes = (await basis.BasisTransformer.create(MAP)).fit(X).save()
    core.register(basis.BasisTransformer.typeId, () => 'theirs')
    await regressor()
    assert.equal(await core.load(bytes), 'theirs')
    basis.registerBasisLoaders()
    assert.ok((await core.load(bytes)) instanceof basis.BasisTransformer)
  })

  test('an installed core is found, whichever is imported first', () => {
    const project = new Project().withCore()
    const golden = JSON.stringify(`${ROOT}/tests/fixtures/golden/basis/map_rff.wlrn`)
    for (const [first, second] of [
      ['basis', 'core'],
      ['core', 'basis'],
    ]) {
      const program = `require('@wlearn/${first}'); require('@wlearn/${second}')
        require('@wlearn/core').load(require('fs').readFileSync(${golden})).then((map) => console.log(map.outputCols))`
      assert.equal(project.output('order.cjs', program), '7')
    }
  })
})

// Voting and AutoML live outside core, so these tests do what the contract says that they do.
describe('as an owner uses the classes', () => {
  test('soft voting gets int32 classes and flat probabilities from every member', async () => {
    const { Class, task } = ESTIMATORS[1]
    const votes = new Float64Array(3 * X.length)
    for (const readout of ['ridge', 'logistic']) {
      const member = await Class.create(
        frozen({ ...MAP, readout, alpha: 0.01, classWeight: [[2, 1]], task }),
      )
      member.fit(flat(X), Float64Array.from(classes), undefined)
      assert.equal(member.capabilities.predictProba, true)
      assert.deepEqual(member.classes, Int32Array.of(-4, 2, 9))
      for (const [index, share] of member.predictProba(flat(X), undefined).entries())
        votes[index] += share / 2
    }
    const rows = X.map((_, row) => [...votes.subarray(3 * row, 3 * row + 3)])
    assertClose(
      rows.map(([a, b, c]) => a + b + c),
      Array(X.length).fill(1),
      1e-12,
    )
    const right = rows.filter((row, i) => [-4, 2, 9][row.indexOf(Math.max(...row))] === classes[i])
    assert.ok(right.length > 0.9 * X.length)
  })

  for (const { Class, task, target } of ESTIMATORS) {
    test(`AutoML can fit the portfolio and search space of ${Class.name}`, async (t) => {
      t.mock.method(console, 'warn', () => {})
      const trial = async (params) => {
        const model = await Class.create(frozen({ ...params, task }))
        const score = model.fit(X.slice(0, 40), target.slice(0, 40)).score(X, target)
        assert.ok(Number.isFinite(score) && !('task' in model.getParams()))
        assert.equal(model.capabilities.classifier, task === 'classification')
        model.dispose()
      }
      assert.equal(`${Class.classId}@1`, Class.typeId)
      assert.ok(Class.defaultPortfolio(task).length > 0)
      for (const params of Class.defaultPortfolio(task)) await trial(params)
      await fc.assert(fc.asyncProperty(candidates(Class.defaultSearchSpace(task)), trial), {
        numRuns: 15,
      })
      assert.notEqual(Class.defaultSearchSpace(), Class.defaultSearchSpace())
    })
  }
})
