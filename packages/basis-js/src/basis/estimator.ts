// What the regressor and the classifier share: scores that are linear in their features.
import { readWithState } from '../inputs/options.js'
import type { EstimatorFitOptions, Features, Matrix, SaveOptions } from '../inputs/types.js'
import { type Effect, type Explanation, effect, explain, type JointEffect } from './explanation.js'
import type { Facts } from './handle.js'
import { BasisModel } from './model.js'
import type { Check, Report } from './report.js'

export abstract class BasisEstimator<Params, Kept, Y, BatchOptions> extends BasisModel<
  Params,
  Kept
> {
  /** Fits the model. After an error, any earlier fit remains. */
  fit(X: Features, y: Y, options?: EstimatorFitOptions): this {
    this.train(X, y, options, (fit) => warnUnlessConverged(fit.handle.facts))
    return this
  }

  /**
   * Adds a batch of rows. After an error, none of it was added.
   *
   * With any automatic setting, the model is a `fit` on the rows so far, or on a bounded sample of
   * them. With every setting given, the first batch fixes the levels and the map, and the readout is
   * exact. Either is solved when next used. A model that came from `fit`, or was saved without its
   * state, cannot be continued.
   */
  partialFit(X: Features, y: Y, options?: BatchOptions): this {
    this.addBatch({ X, y, options })
    return this
  }

  /** The model as a WLRN bundle. After `partialFit` it is a checkpoint, unless `withState` is false. */
  override save(options?: SaveOptions): Uint8Array {
    const withState = readWithState(options)
    return this.fitted().toBytes(withState)
  }

  /** The features that the readout sees. */
  featureMap(X: Features): Matrix {
    return this.fitted().evaluate('features', X)
  }

  /** The readout: a row per feature, then one for the intercept, and a column per output. */
  coefficients(): Matrix {
    return this.fitted().handle.coefficients()
  }

  /** The exact derivatives of the scores: rows × outputs or classes × inputs, row-major. */
  inputGradient(X: Features): Float64Array {
    return this.fitted().evaluate('gradients', X).data
  }

  /**
   * Each column's contribution to the score of each row. With the base value they add up to
   * `decisionFunction`, or to a regressor's prediction before its link. They are Shapley values
   * against a typical row, and need no training data. With `words`, the contribution of each free
   * text is also shared out among its words.
   */
  explain(X: Features, options?: { words?: boolean | undefined }): Explanation {
    return explain(this.fitted(), X, Boolean(options?.words))
  }

  /**
   * How the mean score follows one column, given by name or position. X has rows to average over,
   * which also set the curve's range. The default model can do without.
   */
  effect(column: string | number, X?: Features): Effect
  /** The joint effect of two columns, on a grid. */
  effect(columns: readonly [string | number, string | number], X?: Features): JointEffect
  effect(column: unknown, X?: Features): Effect | JointEffect {
    return effect(this.fitted(), column, X)
  }

  /**
   * Each column's share of the mean absolute contribution over X. They sum to 1, or are all 0.
   * Without X they are over the training rows, which the default model remembers.
   */
  featureImportances(X?: Features): Float64Array {
    const fit = this.fitted()
    return fit.handle.importances(fit.readOptionalFeatures(X))
  }

  /** How X differs from the training rows, as plain data. Ordinary rows get no notes. */
  check(X: Features): Check {
    const fit = this.fitted()
    return JSON.parse(fit.handle.check(fit.readFeatures(X)))
  }

  /** What the fit read, tried and kept, as plain data. It is saved with the model. */
  report(): Report {
    return JSON.parse(this.fitted().handle.report())
  }

  /** How the readout's solver ended; ridge has 1 and true. */
  get fitInfo(): { iterations: number; converged: boolean } {
    const { iterations, converged } = this.fitted().handle.facts
    return { iterations, converged }
  }
}

function warnUnlessConverged({ converged, iterations, params }: Facts): void {
  if (converged) return
  console.warn(
    `ConvergenceWarning: the ${params.readout} readout stopped after ${iterations} iterations ` +
      `(maxIter=${params.maxIter}) without reaching tol=${params.tol}; raise maxIter, alpha or tol`,
  )
}
