// Loaded models that cannot fit. Each method gives what the estimator's of that name gives.
import { failure } from '../base/errors.js'
import { type Explanation, explain } from '../basis/explanation.js'
import type { Handle } from '../basis/handle.js'
import {
  decisionFunction,
  predictInterval,
  predictLabels,
  predictQuantiles,
  predictSet,
} from '../basis/predictions.js'
import { decodeLabels } from '../inputs/labels.js'
import type { Features, Label } from '../inputs/types.js'
import { Reader } from '../wlearn/fit.js'
import type { IntervalPrediction, QuantilePrediction } from '../wlearn/prediction.js'

abstract class Scorer {
  #reader: Reader<Handle> | undefined

  /** Use `load`. */
  constructor(handle: Handle) {
    this.#reader = new Reader(handle)
  }

  /** The number of input columns. */
  get nFeaturesIn(): number {
    return this.reader.handle.facts.nFeatures
  }

  /** The names of the input columns, if the model was fitted on named ones. */
  get featureNamesIn(): string[] | undefined {
    return this.reader.handle.facts.featureNames?.slice()
  }

  /** Each column's contribution to the score of each row, and with `words` each word's. */
  explain(X: Features, options?: { words?: boolean | undefined }): Explanation {
    return explain(this.reader, X, Boolean(options?.words))
  }

  /** Frees the model for good. It is safe to repeat. */
  dispose(): void {
    this.#reader?.free()
    this.#reader = undefined
  }

  protected get reader(): Reader<Handle> {
    if (this.#reader) return this.#reader
    throw failure('DisposedError', 'this model has been disposed')
  }
}

export class RegressionScorer extends Scorer {
  readonly kind = 'regressor'

  /** The number of values that `predict` gives for each row. */
  get nOutputs(): number {
    return this.reader.handle.facts.nOutputs
  }

  /** Rows × outputs, row-major. */
  predict(X: Features): Float64Array {
    return this.reader.evaluate('predictions', X).data
  }

  /** Bounds that hold about the fraction `coverage` of new targets. */
  predictInterval(X: Features, coverage: number | ArrayLike<number> = 0.9): IntervalPrediction {
    return predictInterval(this.reader, X, coverage)
  }

  /** The values that new targets stay below with the increasing probabilities `levels`. */
  predictQuantiles(X: Features, levels: number | ArrayLike<number>): QuantilePrediction {
    return predictQuantiles(this.reader, X, levels)
  }
}

export class ClassificationScorer extends Scorer {
  readonly kind = 'classifier'

  /** The labels, in the order of the score columns. */
  get labels(): Int32Array | Label[] {
    const { classes, labels } = this.reader.handle.facts
    return decodeLabels(classes, labels)
  }

  /** A label per row. */
  predict(X: Features): Int32Array | Label[] {
    return predictLabels(this.reader, X)
  }

  /** Rows × classes, row-major, in the order of `labels`. */
  predictProba(X: Features): Float64Array {
    return this.reader.evaluate('probabilities', X).data
  }

  /** Rows × classes, with 1 for the labels among which the true one is, about that often. */
  predictSet(X: Features, coverage: number = 0.9): Uint8Array {
    return predictSet(this.reader, X, coverage)
  }

  /** The scores: rows × classes, or for two classes their difference. */
  decisionFunction(X: Features): Float64Array {
    return decisionFunction(this.reader, X)
  }
}
