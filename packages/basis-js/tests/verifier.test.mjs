// FormulaVerifier. Python's tests hold the engine's rules; the conformance suite compares the two.
import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { test } from 'node:test'
import { FormulaVerifier, load, SymbolicRegressor } from '@wlearn/basis/sym'
import { codeBlocks } from '../../../tests/support/blocks.mjs'
import { ROOT } from './support/project.mjs'

const x = { op: 'var', feature: 0 }
const square = { nodes: [x, { op: 'mul', left: 0, right: 0 }] }
const increasing = { kind: 'monotonicity', feature: 0 }

const golden = (name) => load(readFileSync(`${ROOT}/tests/fixtures/golden/sym/${name}.wlrn`))

test("the manual's example runs in Node with no await", () => {
  const [input] = codeBlocks('docs/verification.md', 'js')
  const printed = execFileSync(process.execPath, ['--input-type=module'], { input, cwd: ROOT })
  assert.equal(String(printed), 'proved [ 0, 4 ]\n')
})

test('a check made while the engine starts does not cost a model its engine', () => {
  const input = `import { FormulaVerifier, loadSym, SymbolicRegressor } from '@wlearn/basis/sym'
    const starting = loadSym()
    FormulaVerifier.verify(${JSON.stringify(square)})
    const model = await SymbolicRegressor.create({ population: 16, generations: 2 })
    model.fit([[1], [2], [3], [4]], [1, 2, 3, 4])
    await starting
    console.log(model.predict([[5]])[0].toFixed(3))`
  const printed = execFileSync(process.execPath, ['--input-type=module'], { input, cwd: ROOT })
  assert.equal(String(printed), '5.000\n')
})

test('a request may be spelt in several ways', () => {
  const expected = FormulaVerifier.verify(square, { checks: [increasing], bounds: [[0, 2]] })
  assert.equal(expected.status, 'proved')
  const byName = { featureNames: ['a'], bounds: { a: [0, 2] }, effort: undefined }
  for (const [formula, options] of [
    [JSON.stringify(square), { checks: [increasing], bounds: [Float32Array.of(0, 2)] }],
    [square, [{ ...increasing, bounds: [[0, 2]], steps: 9 }]],
    [square, { checks: [{ ...increasing, feature: 'a' }], ...byName }],
  ]) {
    assert.deepEqual(FormulaVerifier.verify(formula, options), expected)
  }
  const same = { kind: 'equivalence', other: JSON.stringify(square) }
  assert.equal(FormulaVerifier.verify(square, [same]).status, 'proved')
  assert.equal(FormulaVerifier.verify(square).results[0].check, 'domain')
})

for (const name of ['tree_regressor', 'family_regressor']) {
  test(`predict confirms the enclosure and the counterexamples of ${name}`, async () => {
    const model = await golden(name)
    const bounds = Array.from({ length: model.nFeatures }, () => [-2, 2])
    const checks = ['range', increasing, { ...increasing, direction: 'decreasing' }]
    const [range, ...trends] = FormulaVerifier.verify(model.formula(), {
      checks,
      bounds,
      effort: 2000,
    }).results
    const rows = Array.from({ length: 2000 }, (_, i) =>
      bounds.map((_, j) => 2 * Math.sin(i * (j + 1.3))),
    )
    const [least, most] = range.enclosure
    assert.ok(model.predict(rows).every((value) => least <= value && value <= most))
    for (const { status, direction, low, high, lowValue, highValue } of trends) {
      assert.equal(status, 'counterexample')
      assert.deepEqual([...model.predict([low, high])], [lowValue, highValue])
      assert.equal(lowValue > highValue, direction === 'increasing')
    }
  })
}

test('bad requests are refused with their cause', () => {
  for (const [formula, options, message] of [
    ['x0', {}, /formula is not valid JSON/],
    [undefined, {}, /formula must be an object/],
    [square, 'domain', /options must be an object, or a list of checks/],
    [square, { bound: [] }, /no option 'bound'/],
    [square, { nFeatures: 0 }, /nFeatures must be an integer/],
    [square, { bounds: [[0, Number.NaN]] }, /high must be a number/],
    [square, { bounds: new Array(1e9) }, /options must hold at most/],
    [square, { onProgress: 1 }, /onProgress must be a function/],
  ]) {
    assert.throws(() => FormulaVerifier.verify(formula, options), {
      name: 'ValidationError',
      message,
    })
  }
})

test('throwing from onProgress cancels a long check', () => {
  const wave = (op) => [x, { op, left: 0 }, { op: 'mul', left: 1, right: 1 }]
  const other = {
    nodes: [...wave('cos'), { op: 'const', value: 1 }, { op: 'sub', left: 3, right: 2 }],
  }
  const fractions = []
  const onProgress = (_, fraction) => {
    if (fractions.push(fraction) > 1) throw new Error('enough')
  }
  const options = {
    checks: [{ kind: 'equivalence', other }],
    bounds: [[0, 1]],
    effort: 1e7,
    onProgress,
  }
  assert.throws(() => FormulaVerifier.verify({ nodes: wave('sin') }, options), /enough/)
  assert.ok(fractions[1] < 1)
})

test("a model verifies its own formula, by its columns' names", async () => {
  const rows = Array.from({ length: 30 }, (_, i) => ({ gain: 1 + (i % 5), cost: 1 + (i % 7) }))
  const model = await SymbolicRegressor.create({ population: 16, generations: 3 })
  model.fit(
    rows,
    rows.map(({ gain, cost }) => gain / cost),
  )
  const bounds = { gain: [1, 5], cost: [1, 7] }
  const rises = (feature) => model.verify([{ kind: 'monotonicity', feature }], { bounds }).status
  assert.deepEqual([rises('gain'), rises('cost')], ['proved', 'counterexample'])
})

test("a model's second argument never replaces the first", async () => {
  const model = await golden('tree_regressor')
  const { results } = model.verify(['range'], { checks: undefined, effort: 10 })
  assert.deepEqual(
    results.map(({ check }) => check),
    ['range'],
  )
  assert.throws(() => model.verify(['range'], { checks: ['domain'] }), {
    name: 'ValidationError',
    message: /'checks' is given in both/,
  })
})
