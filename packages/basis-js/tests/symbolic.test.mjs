// @wlearn/basis/sym. The conformance suite compares its results and files with Python's.
import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { mock, test } from 'node:test'
import { inspect } from 'node:util'
import * as basis from '@wlearn/basis'
import * as sym from '@wlearn/basis/sym'
import { assertClose, flat, points, refusal } from './support/data.mjs'
import { CORE, ROOT } from './support/project.mjs'

const { FormulaTransformer, load, SymbolicClassifier, SymbolicRegressor } = sym

const instantiate = mock.method(WebAssembly, 'instantiate')
await sym.loadSym()
const engine = (await instantiate.mock.calls[0].result).instance.exports

const law = ([u, v]) => 1.5 * u * v + 0.5
const X = points(40)
const y = X.map(law)
const words = X.map(([u, v]) => (u + v < -0.4 ? 'low' : u + v < 0.4 ? 'middle' : 'high'))
const TREE = { population: 16, generations: 3 }
const FAMILY = { strategy: 'family', population: 24, generations: 6, terms: 3 }

const golden = (name) => readFileSync(`${ROOT}/tests/fixtures/golden/sym/${name}.wlrn`)

test('a template gives constants with their errors', async () => {
  const rate = [76, 47, 97, 107, 123, 139, 159, 152, 191, 201, 207, 200]
  const rows = [0.02, 0.06, 0.11, 0.22, 0.56, 1.1].flatMap((conc) => [{ conc }, { conc }])
  const model = await SymbolicRegressor.create({ template: 'vmax * conc / (__proto__ + conc)' })
  const constants = (await load(model.fit(rows, rate).save())).constants()
  assert.deepEqual(Object.keys(constants), ['vmax', '__proto__'])
  assertClose(Object.values(constants).flat(), [212.6837, 6.9472, 0.0641, 0.0083], 1e-4)
  assert.throws(() => model.constants({ index: 2 }), refusal(/index must be/))
})

test('select gives a model of its own, and both print their formulas', async () => {
  const model = await SymbolicRegressor.create(TREE)
  assert.equal(String(model), 'SymbolicRegressor')
  const frontier = model.fit(X, y).frontier()
  assert.equal(inspect(model), 'SymbolicRegressor\n// 1.5*x0*x1 + 0.5')
  assert.equal(inspect(frontier).split('\n').length, frontier.length + 1)
  assert.deepEqual(frontier, [...frontier])
  assert.throws(() => model.select(frontier.length), refusal(/index must be/))
  const simplest = model.select(0)
  model.dispose()
  assert.ok(simplest instanceof SymbolicRegressor)
  assert.equal((await load(simplest.save())).formula({ format: 'text' }), frontier[0].text)
})

for (const [name, budget] of Object.entries({ tree: TREE, family: FAMILY })) {
  test(`a ${name} finds a law, and writes it with the columns' names`, async () => {
    const named = (rows) => rows.map(([mass, speed, age]) => ({ mass, 'top speed': speed, age }))
    const model = await load((await SymbolicRegressor.create(budget)).fit(named(X), y).save())
    const far = X.map((row) => row.map((value) => 10 * value))
    assertClose(model.predict(named(far)), far.map(law), 1e-3)
    assert.deepEqual(model.predict(flat(far)), model.predict(named(far)))
    assert.match(model.formula({ format: 'text' }), /mass.*"top speed"|"top speed".*mass/)
    assert.ok(model.frontier().some(({ text }) => text === model.formula({ format: 'text' })))
    assert.deepEqual([model.nFeatures, model.nOutputs, model.nClasses], [3, 1, 0])
  })

  test(`a ${name} keeps text labels in the order given, and weighs classes`, async () => {
    const classes = ['middle', 'low', 'high']
    const classWeight = new Map([['low', 3]])
    const model = (await SymbolicClassifier.create({ ...budget, classes, classWeight })).fit(
      X,
      words,
    )
    const codes = words.map((word) => classes.indexOf(word))
    const sampleWeight = words.map((word) => classWeight.get(word) ?? 1)
    const coded = (await SymbolicClassifier.create(budget)).fit(X, codes, { sampleWeight })
    const reopened = await SymbolicClassifier.load(model.save())
    assert.deepEqual([reopened.labels, reopened.classes], [classes, Int32Array.of(0, 1, 2)])
    assert.deepEqual(reopened.predictProba(X), coded.predictProba(X))
    assert.deepEqual(
      reopened.predict(X),
      Array.from(coded.predict(X), (code) => classes[code]),
    )
    assert.equal(reopened.score(X, words), coded.score(X, codes))
    assert.deepEqual(reopened.fit(X, words).save(), model.save())
  })

  test(`a ${name} reports progress, and a stopped fit leaves the earlier one`, async () => {
    const [model, fractions] = [await SymbolicRegressor.create(budget), []]
    const before = model.fit(X, y, { onProgress: (_, fraction) => fractions.push(fraction) }).save()
    assert.deepEqual([fractions[0], fractions.at(-1)], [0, 1])
    const other = y.toReversed()
    assert.throws(() => model.fit(X, other, { onProgress: () => assert.fail('stop') }), /stop/)
    assert.throws(() => model.fit(X, other, { onProgress: () => model.setParams({ seed: 1 }) }), {
      name: 'CancelledError',
    })
    assert.deepEqual(model.save(), before)
  })
}

test('parameters come back as given, and only the strategy or backend discards the fit', async () => {
  const operators = ['add', 'mul']
  const model = await SymbolicRegressor.create({ ...FAMILY, elite_count: 2, operators, tol: null })
  operators.length = 0
  const kept = { ...FAMILY, operators: ['add', 'mul'], backend: 'c' }
  assert.deepEqual(model.getParams(), { ...kept, elite_count: 2 })
  const before = model.fit(X, y).save()
  assert.deepEqual(model.setParams({ eliteCount: 3 }).getParams(), { ...kept, eliteCount: 3 })
  assert.deepEqual(model.setParams({ eliteCount: null }).getParams(), kept)
  assert.throws(() => model.setParams({ strategy: 'forest', seed: 1 }), refusal(/strategy/))
  assert.deepEqual([model.getParams(), model.save()], [kept, before])
  assert.equal(model.setParams({ backend: 'polygrad' }).isFitted, false)
})

test('numeric class weights are stored as pairs, which Python reads as numbers', async () => {
  const model = await SymbolicClassifier.create({ ...FAMILY, classWeight: { 1: 2 }, nJobs: 2 })
  const saved = model
    .fit(
      X,
      y.map((value) => Number(value > 0.5)),
    )
    .save()
  assert.match(new TextDecoder().decode(saved), /"classWeight":\[\[1,2\]\],"generations":6,"pop/)
})

test('a model trained on Polygrad predicts, and is refitted only in C', async () => {
  const model = await load(golden('legacy_multiclass'))
  assert.throws(() => model.fit(X, words), { name: 'BackendError', message: /not available/ })
  assert.equal(model.predict(X).length, X.length)
  assert.equal(model.setParams({ backend: 'c' }).fit(X, words).formula().classLabel, 'high')
})

test('bad arguments, and use before a fit or after disposal', async () => {
  const model = await load(golden('family_regressor'))
  for (const options of [{ format: 'latex' }, { index: 1 }, { index: 2 ** 32 }, { index: '0' }]) {
    assert.throws(() => model.formula(options), refusal(RegExp(`${Object.keys(options)} must be`)))
  }
  assert.throws(() => model.formula('text'), refusal(/options must be an object/))
  model.dispose()
  assert.throws(() => model.frontier(), sym.DisposedError)
  assert.throws(() => model.predict(X), basis.DisposedError)
  assert.equal((await load(golden('tree_transformer'))).transform([]).rows, 0)
  const fresh = await FormulaTransformer.create()
  assert.throws(() => fresh.transform(X), sym.NotFittedError)
  await assert.rejects(SymbolicClassifier.load(golden('tree_regressor')), refusal(/cannot load/))
  await assert.rejects(basis.load(golden('tree_regressor')), /@wlearn\/basis\/sym/)
})

test('fits, files, formulas and refusals give their memory back', async () => {
  const files = ['tree_multiclass', 'legacy_multiclass'].map(golden)
  const [fewX, fewY] = [X.slice(0, 8), y.slice(0, 8)]
  const held = [] // so that the garbage collector cannot do the work of dispose
  async function round() {
    const models = await Promise.all(files.map(load))
    for (const budget of [
      { population: 8, maxNodes: 3 },
      { ...FAMILY, population: 10 },
    ]) {
      const model = await SymbolicRegressor.create({ ...budget, generations: 1 })
      models.push(model.fit(fewX, fewY))
      await model.fit(fewX, fewY, { scorer: (batch) => batch.score() })
      await assert.rejects(model.fit(fewX, fewY, { scorer: () => [] }))
      assert.throws(() => model.setParams({ population: -1 }).fit(fewX, fewY))
    }
    for (const model of models) {
      held.push(model, model.formula(), model.frontier(), model.save(), model.predict(fewX))
      model.dispose()
    }
  }
  const usedBytes = () => engine.memory.buffer.byteLength
  for (let warmUp = 0; warmUp < 3; warmUp++) await round()
  // Free blocks would hide a leak, so use them up.
  for (const start = usedBytes(); usedBytes() === start; ) engine.basis_alloc(64)
  for (let warmUp = 0; warmUp < 10; warmUp++) await round()
  const before = usedBytes()
  for (let count = 0; count < 80; count++) await round()
  assert.equal(usedBytes(), before)
})

test('core opens a pipeline of symbolic and basis models', async () => {
  const core = createRequire(import.meta.url)(CORE)
  const pipeline = new core.Pipeline([
    ['formulas', await FormulaTransformer.create({ ...TREE, topK: 2 })],
    ['head', await basis.BasisRegressor.create({ method: 'rvfl', nComponents: 4, alpha: 1e-9 })],
  ])
  await pipeline.fit(X, y, { sampleWeight: X.map((_, row) => row % 3) })
  assertClose(await (await core.load(pipeline.save())).predict(X), y, 1e-3)
  assert.ok((await core.load(golden('hierarchical_multiclass'))) instanceof SymbolicClassifier)
})

test("AutoML's calls work: ids, a search space and a portfolio with a task", async () => {
  for (const [Class, task, target] of [
    [SymbolicRegressor, 'regression', y],
    [SymbolicClassifier, 'classification', Float64Array.from(y, (value) => value > 0.5)],
  ]) {
    assert.equal(Class.typeId, `${Class.classId}@1`)
    assert.deepEqual(Class.defaultSearchSpace(task).maxNodes.condition, { strategy: 'tree' })
    for (const params of Class.defaultPortfolio(task)) {
      const model = await Class.create(Object.freeze({ ...params, ...TREE, task }))
      assert.ok(model.fit(X, target).score(X, target) > 0.7)
    }
  }
})

test('parameters are copied at once, and any value gets a wlearn error', async () => {
  const operators = ['add']
  const pending = SymbolicRegressor.create({ strategy: 'family', operators })
  operators.push('mul')
  assert.deepEqual((await pending).getParams().operators, ['add'])

  const misplaced = await SymbolicRegressor.create({ scorer: Math.abs })
  assert.equal(misplaced.getParams().scorer, Math.abs)
  assert.throws(() => misplaced.fit(X, y), refusal(/unknown parameter 'scorer'/))

  const loop = []
  loop.push(loop)
  await assert.rejects(SymbolicRegressor.create({ operators: loop }), refusal(/more than 32 deep/))
  loop.push(loop)
  await assert.rejects(SymbolicRegressor.create({ operators: loop }), refusal(/at most 500000/))
})

test("a template's fit warns if its constants do not converge", async (t) => {
  const warn = t.mock.method(console, 'warn', () => {})
  const model = await SymbolicRegressor.create({ template: 'a*x0*x1 + b' })
  assert.deepEqual([model.fit(X, y).fitInfo, warn.mock.callCount()], [{ converged: true }, 0])
  model.setParams({ template: 'a*b*x0*x1' }).fit(X, y)
  assert.deepEqual((await load(model.save())).fitInfo, { converged: false })
  assert.match(warn.mock.calls[0].arguments[0], /^ConvergenceWarning: .* determine 'a', 'b'/)
})
