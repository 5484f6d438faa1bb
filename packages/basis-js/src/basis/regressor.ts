import { readScoreWeights } from '../inputs/options.js'
import { readTargets } from '../inputs/table.js'
import type { Features, ScoreOptions, Targets } from '../inputs/types.js'
import { KINDS, type SearchSpace } from '../wasm/kinds.js'
import { type Capabilities, capabilitiesOf } from '../wlearn/capabilities.js'
import type { IntervalPrediction, QuantilePrediction } from '../wlearn/prediction.js'
import { type Bytes, readBundle } from '../wlrn/read.js'
import { BasisEstimator } from './estimator.js'
import { factory } from './factory.js'
import type { RegressorParams, RegressorSettings } from './params.js'
import { predictInterval, predictQuantiles } from './predictions.js'

/**
 * A regressor for raw tables, with one output or several. The default model needs no tuning.
 * A `method`, or another setting of a map, gives ridge regression on that one map instead.
 */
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

  /** Bounds that hold about the fraction `coverage` of new targets. A list must increase. */
  predictInterval(X: Features, coverage: number | ArrayLike<number> = 0.9): IntervalPrediction {
    return predictInterval(this.fitted(), X, coverage)
  }

  /** The values that new targets stay below with the increasing probabilities `levels`. */
  predictQuantiles(X: Features, levels: number | ArrayLike<number>): QuantilePrediction {
    return predictQuantiles(this.fitted(), X, levels)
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
    return {
      ...capabilitiesOf('regressor'),
      predictInterval: true,
      predictQuantiles: true,
      ...(several && { multioutput: true }),
    }
  }
}
