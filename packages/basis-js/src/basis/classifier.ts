import { readLabels } from '../inputs/labels.js'
import { readScoreWeights } from '../inputs/options.js'
import type {
  ClassifierBatchOptions,
  Features,
  Label,
  Labels,
  ScoreOptions,
} from '../inputs/types.js'
import { KINDS, type SearchSpace } from '../wasm/kinds.js'
import { type Capabilities, capabilitiesOf } from '../wlearn/capabilities.js'
import { type Bytes, readBundle } from '../wlrn/read.js'
import { BasisEstimator } from './estimator.js'
import { factory } from './factory.js'
import type { ClassifierParams, ClassifierSettings } from './params.js'
import { decisionFunction, predictLabels, predictSet } from './predictions.js'

/**
 * A classifier for raw tables. The default model needs no tuning.
 * A `method`, or another setting of a map, gives a linear readout on that one map instead.
 */
export class BasisClassifier extends BasisEstimator<
  ClassifierParams,
  ClassifierSettings,
  Labels,
  ClassifierBatchOptions
> {
  static readonly classId: string = 'wlearn.basis.classifier'
  static readonly typeId: string = 'wlearn.basis.classifier@1'

  static async create(params?: ClassifierParams): Promise<BasisClassifier> {
    return new BasisClassifier(await factory.create('classifier', params))
  }

  static async load(bytes: Bytes): Promise<BasisClassifier> {
    return new BasisClassifier(await factory.open('classifier', readBundle(bytes)))
  }

  /** The space that wlearn's AutoML samples. The class decides the task. */
  static defaultSearchSpace(_task?: string): SearchSpace {
    return structuredClone(KINDS.classifier.searchSpace)
  }

  /** The settings that wlearn's portfolio search tries. */
  static defaultPortfolio(_task?: string): ClassifierParams[] {
    return structuredClone(KINDS.classifier.portfolio)
  }

  /** As core's types see it: wlearn fits on numeric labels, and so gets a typed array. */
  predict(X: never): Int32Array
  /**
   * The label with the largest score in each row, and the first of them on a tie. With a
   * `threshold`, it is the second label wherever its probability is above that.
   * Whole numbers within int32 come back as an Int32Array, and other labels as an array.
   */
  predict(X: Features): Int32Array | Label[]
  predict(X: Features): Int32Array | Label[] {
    return predictLabels(this.fitted(), X)
  }

  /**
   * Labels among which the true one is, for about the fraction `coverage` of new rows: rows ×
   * classes, row-major, with 1 for a label in the set. The likeliest label is always in.
   */
  predictSet(X: Features, coverage: number = 0.9): Uint8Array {
    return predictSet(this.fitted(), X, coverage)
  }

  /** The softmax of the scores: rows × classes, row-major, in the order of `labels`. */
  predictProba(X: Features): Float64Array {
    return this.fitted().evaluate('probabilities', X).data
  }

  /**
   * The scores: rows × classes, row-major. Two classes give their difference, one value per row,
   * which is positive for the second label.
   */
  decisionFunction(X: Features): Float64Array {
    return decisionFunction(this.fitted(), X)
  }

  /** Accuracy. A label that the model has never seen counts as a miss. */
  score(X: Features, y: Labels, options?: ScoreOptions): number {
    const fit = this.fitted()
    return fit.handle.score({
      weights: readScoreWeights(options),
      x: fit.readFeatures(X),
      y: readLabels(y),
    })
  }

  /** The labels as `predict` gives them, in the order of the score columns. */
  get labels(): Int32Array | Label[] {
    const fit = this.fitted()
    return fit.decode(fit.handle.facts.classes)
  }

  /** For two classes: the probability above which `predict` gives the second. */
  get threshold(): number | undefined {
    return this.fitted().handle.settledFacts.threshold ?? undefined
  }

  /** The integers that stand for `labels` in wlearn and in the payload. */
  get classes(): Int32Array {
    return Int32Array.from(this.fitted().handle.facts.classes)
  }

  get capabilities(): Capabilities {
    return capabilitiesOf('classifier')
  }
}
