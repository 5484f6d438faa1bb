// Each class as core's Pipeline and AutoML take it. These types are written from core's contract.
import { BasisClassifier, BasisRegressor, BasisTransformer } from '@wlearn/basis'
import { FormulaTransformer, SymbolicClassifier, SymbolicRegressor } from '@wlearn/basis/sym'

type Params = Record<string, unknown>
type Later<Value> = Value | Promise<Value>
type Dense = { data: Float32Array | Float64Array; rows: number; cols: number }
type Rows = Dense | number[][]
type Labels = Int32Array | Float32Array | Float64Array
type Options = { sampleWeight?: Labels | number[] }
type Flag = 'classifier' | 'regressor' | 'predictProba' | 'decisionFunction' | 'sampleWeight'

interface Model {
  save(): Uint8Array
  dispose(): void
  getParams(): Params
  setParams(params: Params): this
  readonly isFitted: boolean
}

interface Estimator extends Model {
  fit(X: Rows, y: Labels | number[], options?: Options): Later<this>
  predict(X: Rows): Later<Labels>
  score(X: Rows, y: Labels | number[]): Later<number>
  readonly capabilities: Record<Flag | 'csr' | 'earlyStopping', boolean> & Record<string, boolean>
}

interface Transformer extends Model {
  fit(X: Rows, y?: Labels | number[], options?: Options): this
  transform(X: Rows): Dense
  fitTransform(X: Rows, y?: Labels | number[], options?: Options): Dense
  readonly capabilities: { transformer: true; sampleWeight?: boolean; [name: string]: unknown }
}

interface EstimatorClass {
  readonly classId: string
  create(params?: Params): Promise<Estimator>
  defaultSearchSpace?(task?: string): Record<string, object>
  defaultPortfolio?(task?: string): Params[]
}

export const classes: EstimatorClass[] = [
  BasisRegressor,
  BasisClassifier,
  SymbolicRegressor,
  SymbolicClassifier,
]

export const estimators: Estimator[] = [
  await BasisRegressor.create(),
  await BasisClassifier.create(),
  await SymbolicRegressor.create(),
  await SymbolicClassifier.create(),
]

export const transformers: Transformer[] = [
  await BasisTransformer.create(),
  await FormulaTransformer.create(),
]

// @ts-expect-error
export const neither: Estimator = await BasisTransformer.create()
