// The types of a scorer of the caller's own. packages/basis-c/README.md has the contract.
import type { FitOptions } from '../inputs/types.js'
import type { Strategy } from './params.js'

/** The rows of a search, without those of weight 0. Training rows come first. */
export interface SearchData {
  /** nFeatures × rows: column after column. */
  inputs: Float64Array
  /** The training and the held-out ones each sum to 1. */
  weights: Float64Array
  rows: number
  trainRows: number
  nFeatures: number
}

/** Candidates that await their scores. */
export interface Batch {
  strategy: Strategy
  loss: 'mse' | 'mae' | 'huber' | 'logloss'
  /** Trees only. */
  huberDelta?: number
  /** Families only, like the next two. */
  terms?: number
  ridge?: number
  scorerDtype?: 'float64' | 'float32'
  /** The formula that is being searched for: 0, or the index of one of more than two classes. */
  head: number
  /** One object for the whole search, so that a device need receive it only once. */
  data: SearchData
  /** One array for as long as its values hold. */
  targets: Float64Array
  /**
   * Five numbers per part of each candidate. A tree's nodes are (op, left, right, feature, value),
   * and a family's terms (source a, source b, op, p0, p1).
   */
  candidates: Float64Array[]
  /** The count of results per candidate: 2 for a tree, and `terms` + 3 for a family. */
  width: number
  /** The built-in scorer's results for this batch. */
  score(): Float64Array
  /**
   * Families: results with the coefficients and the bias filled in. Per candidate, `factors` has
   * the weighted training means of [terms, target], then the row-major square R of those columns,
   * centred and multiplied by the root of the weights.
   */
  solve(factors: ArrayLike<number>): Float64Array
}

/**
 * Gives `width` numbers per candidate, in one flat list: a family's coefficients and bias, then
 * the training loss and the held-out loss.
 */
export type Scorer = (batch: Batch) => ArrayLike<number> | PromiseLike<ArrayLike<number>>

export interface ScorerOptions extends FitOptions {
  /** Scores every candidate in place of the built-in scorer. */
  scorer: Scorer
}
