import { invalid } from '../base/errors.js'
import { show } from '../base/values.js'
import { readScoreWeights } from '../inputs/options.js'
import { readTargets } from '../inputs/table.js'
import type { Features, ScoreOptions, Targets } from '../inputs/types.js'
import { KINDS, type SearchSpace } from '../wasm/kinds.js'
import { type Capabilities, capabilitiesOf } from '../wlearn/capabilities.js'
import { type Bytes, readBundle } from '../wlrn/read.js'
import { BasisEstimator } from './estimator.js'
import { factory } from './factory.js'
import type { RegressorParams, RegressorSettings } from './params.js'

/** Ridge regression on a sampled feature map, for one output or several. */
export class BasisRegressor extends BasisEstimator<
  RegressorParams,
  RegressorSettings,
  Targets,
  ScoreOptions
> {
  static readonly classId: string = 'wlearn.basis.regressor'
  static readonly typeId: string = 'wlearn.basis.regressor@1'

  static async create(params?: RegressorParams): Promise<BasisRegressor> {
    return new BasisRegressor(await factory.create('regressor', params))
  }

  static async load(bytes: Bytes): Promise<BasisRegressor> {
    return new BasisRegressor(await factory.open('regressor', readBundle(bytes)))
  }

  /** The space that wlearn's AutoML samples. The class decides the task. */
  static defaultSearchSpace(_task?: string): SearchSpace {
    return structuredClone(KINDS.regressor.searchSpace)
  }

  /** The settings that wlearn's portfolio search tries. */
  static defaultPortfolio(_task?: string): RegressorParams[] {
    return structuredClone(KINDS.regressor.portfolio)
  }

  /** Rows × outputs, row-major. */
  predict(X: Features): Float64Array {
    return this.fitted().evaluate('predictions', X).data
  }

  /** Bounds, laid out as `predict`, that hold about the fraction `coverage` of new targets. */
  predictInterval(X: Features, coverage = 0.9): { lower: Float64Array; upper: Float64Array } {
    const fit = this.fitted()
    if (typeof coverage !== 'number') {
      throw invalid(`coverage must be a number; got ${show(coverage)}`)
    }
    return fit.handle.interval(fit.readQuery(X), coverage)
  }

  /** R², averaged over the outputs. A constant y scores 1 if met exactly, and else 0. */
  score(X: Features, y: Targets, options?: ScoreOptions): number {
    const fit = this.fitted()
    const weights = readScoreWeights(options)
    return fit.handle.score({ x: fit.readFeatures(X), y: readTargets(y), weights })
  }

  /** The number of values that `predict` gives for each row. */
  get nOutputs(): number {
    return this.fitted().handle.facts.nOutputs
  }

  get capabilities(): Capabilities {
    // wlearn takes this flag to mean that predictions have several columns, not that they can.
    const several = this.isFitted && this.nOutputs > 1
    return { ...capabilitiesOf('regressor'), ...(several && { multioutput: true }) }
  }
}
