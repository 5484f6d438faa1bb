// A user's program. It must compile, and each line under @ts-expect-error must not.
import {
  FormulaTransformer,
  FormulaVerifier,
  load,
  type Matrix,
  type Strategy,
  SymbolicClassifier,
  SymbolicRegressor,
} from '@wlearn/basis/sym'

const X = [{ mass: 1, speed: 2 }]

const regressor = await SymbolicRegressor.create({ strategy: 'family', operators: ['add', 2] })
regressor.fit(X, [1], { sampleWeight: [1] }).formula({ format: 'text' }) satisfies string
regressor.setParams({ terms: null }).getParams().strategy satisfies Strategy
const formula = regressor.formula()
if ('nodes' in formula) formula.nodes[0]?.opId satisfies number | undefined

regressor.fit(X, [1], { scorer: async (batch) => batch.score() }) satisfies Promise<
  typeof regressor
>

const classifier = await SymbolicClassifier.create({ classes: ['b', 'a'], classWeight: { a: 2 } })
const features: Matrix = (await FormulaTransformer.create({ topK: 2 })).fitTransform(X, [1])
const reopened = await load(classifier.fit(features, ['a']).save())
if (reopened instanceof SymbolicClassifier) reopened.predictProba(features) satisfies Float64Array

// @ts-expect-error
await SymbolicRegressor.create({ strategy: 'forest' })
// @ts-expect-error
await FormulaTransformer.create({ terms: 3 })
// @ts-expect-error
regressor.formula({ format: 'sympy' })

const { results } = FormulaVerifier.verify(formula, {
  checks: [{ kind: 'range', low: 0 }],
  bounds: [[0, 1]],
})
results[0]?.enclosure?.[0] satisfies number | null | undefined
// @ts-expect-error
FormulaVerifier.verify(formula, [{ kind: 'monotonicity', direction: 'up' }])
// @ts-expect-error
regressor.fit(X, [1], { scorer: (batch) => batch.score() }).predict(X)
