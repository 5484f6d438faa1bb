// A user's program. It must compile, and each line under @ts-expect-error must not.
import {
  type AnyBasisModel,
  BasisClassifier,
  BasisRegressor,
  BasisTransformer,
  type Label,
  load,
  type Matrix,
  type Method,
  registerBasisLoaders,
  ValidationError,
} from '@wlearn/basis'

interface Flower {
  petal: number
  sepal: number
}
declare const flowers: Flower[]
declare const core: { register(id: string, loader: (manifest: object) => object): void }
const X = [[0, 1] as const, Float32Array.of(1, 0)]

const regressor = await BasisRegressor.create({ method: 'rff', alpha: 'auto', gamma: undefined })
regressor.fit(X, [1, 2], { sampleWeight: [1, 1], onProgress: (stage, done) => stage.repeat(done) })
regressor.predict(flowers) satisfies Float64Array
regressor.predictInterval(X).lower satisfies Float64Array
regressor.predictQuantiles(X, [0.1, 0.9]).quantiles satisfies Float64Array
regressor.resolvedParams.alpha satisfies number | 'auto'
regressor.resolvedParams.method satisfies Method | 'auto'
regressor.setParams(regressor.getParams()).score(X, X) satisfies number

const table = await BasisRegressor.create({ categorical: ['zip', 0] })
table.fit({ zip: Int32Array.of(1, 2), sold: [new Date(), null] }, [1, 2], { groups: ['a', 'b'] })
table.predict([[2139, '2024-06-03', undefined, true, 1n]]) satisfies Float64Array

const classifier = await BasisClassifier.create({ classWeight: new Map([['a', 2]]) })
classifier.fit(flowers, ['a', 'b']).predict(X)[0] satisfies Label | undefined
classifier.classes satisfies Int32Array
classifier.partialFit(flowers, ['a', 'b'], { classes: new Set(['a', 'b']) })
regressor.partialFit(X, [1, 2], { sampleWeight: [1, 1] }).save({ withState: false })

const features: Matrix = (await BasisTransformer.create()).fitTransform(X)
const reopened: AnyBasisModel = await load(classifier.fit(features, [0, 1]).save())
if (reopened instanceof BasisClassifier) reopened.predictProba(features)
registerBasisLoaders(core)

try {
  // @ts-expect-error
  await BasisRegressor.create({ method: 'svm' })
  // @ts-expect-error
  await BasisRegressor.create({ n_components: 8 })
  // @ts-expect-error
  regressor.setParams({ readout: 'logistic' })
  regressor.fit(X, ['1,5', '2,5'])
  // @ts-expect-error
  regressor.fit([1, 2], [1, 2])
  // @ts-expect-error
  regressor.fit(X, [1, 2], { sample_weight: [1, 1] })
  // @ts-expect-error
  regressor.predictProba(X)
  // @ts-expect-error
  regressor.partialFit(X, [1, 2], { classes: [1, 2] })
  // @ts-expect-error
  await load('model.wlrn')
  // @ts-expect-error
  table.predict({ zip: 2139 })
  // @ts-expect-error
  table.setParams({ categorical: 'zip' })
} catch (error) {
  if (error instanceof ValidationError) error.code satisfies string
}
