// What the symbolic regressor and classifier share.
import { readScoreWeights } from '../inputs/options.js'
import type { Features, FitOptions, ScoreOptions } from '../inputs/types.js'
import { readTarget } from './fit.js'
import { SymbolicModel } from './model.js'
import type { ScorerOptions } from './scorer.js'

export abstract class SymbolicEstimator<Params, Y> extends SymbolicModel<Params, false> {
  /** Searches for the formulas with a scorer of your own. Until the end, any earlier fit remains. */
  fit(X: Features, y: Y, options: ScorerOptions): Promise<this>
  /** Searches for the formulas. After an error, any earlier fit remains. */
  fit(X: Features, y: Y, options?: FitOptions): this
  fit(X: Features, y: Y, options?: FitOptions): this | Promise<this> {
    return this.train({ X, y, options }, ({ handle: { facts } }) => {
      if (!facts.converged) console.warn(`ConvergenceWarning: ${facts.warning}`)
      return this
    })
  }

  /** R², or accuracy, in which a label that the model has never seen counts as a miss. */
  score(X: Features, y: Y, options?: ScoreOptions): number {
    const fit = this.fitted()
    const weights = readScoreWeights(options)
    return fit.handle.score({ x: fit.readFeatures(X), y: readTarget(this.kind, y), weights })
  }
}
