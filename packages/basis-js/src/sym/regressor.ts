import { readOptions } from '../inputs/options.js'
import type { Features, Targets } from '../inputs/types.js'
import { KINDS, type SearchSpace } from '../wasm/kinds.js'
import {
  axesOf,
  boundsOf,
  type IntervalPrediction,
  readProbabilities,
} from '../wlearn/prediction.js'
import { type Bytes, readBundle } from '../wlrn/read.js'
import { SymbolicEstimator } from './estimator.js'
import { factory } from './factory.js'
import type { FormulaOptions } from './formula.js'
import { checkIndex } from './model.js'
import type { RegressorParams } from './params.js'

/** Searches for a formula that predicts a number. */
export class SymbolicRegressor extends SymbolicEstimator<RegressorParams, Targets> {
  static readonly classId: string = 'wlearn.sym.regressor'
  static readonly typeId: string = 'wlearn.sym.regressor@1'

  static async create(params?: RegressorParams): Promise<SymbolicRegressor> {
    return new SymbolicRegressor(await factory.create('regressor', params))
  }

  static async load(bytes: Bytes): Promise<SymbolicRegressor> {
    return new SymbolicRegressor(await factory.open('regressor', readBundle(bytes)))
  }

  /** The space that wlearn's AutoML samples. The class decides the task. */
  static defaultSearchSpace(_task?: string): SearchSpace {
    return structuredClone(KINDS.regressor.searchSpace)
  }

  /** The settings that wlearn's portfolio search tries. */
  static defaultPortfolio(_task?: string): RegressorParams[] {
    return structuredClone(KINDS.regressor.portfolio)
  }

  /** The formula's value in each row. */
  predict(X: Features): Float64Array {
    return this.fitted().evaluate('predictions', X).data
  }

  /**
   * Bounds that hold about the fraction `coverage` of new targets, for a tree. They come from the
   * noise and the constants' uncertainty, and take the formula's shape as given.
   */
  predictInterval(X: Features, coverage: number | ArrayLike<number> = 0.9): IntervalPrediction {
    const fit = this.fitted()
    const coverageLevels = readProbabilities(coverage, 'coverage')
    const x = fit.readQuery(X)
    const interval = fit.handle.intervals(x, coverageLevels)
    return { ...axesOf(x.rows, 1), interval, coverageLevels, ...boundsOf(interval) }
  }

  /** The unit of each of `constants()`, in the symbols of the fit's `units`. */
  constantUnits(options?: Pick<FormulaOptions, 'index'>): Record<string, string> {
    const fit = this.fitted()
    const { index = 0 } = readOptions(options, ['index'])
    checkIndex(index, fit.handle.facts.nFormulas)
    return Object.fromEntries(JSON.parse(fit.handle.constantUnits(index, fit.givenParams())))
  }
}
