import type { Features, Label, Labels } from '../inputs/types.js'
import { KINDS, type SearchSpace } from '../wasm/kinds.js'
import { type Bytes, readBundle } from '../wlrn/read.js'
import { SymbolicEstimator } from './estimator.js'
import { factory } from './factory.js'
import type { ClassifierParams } from './params.js'

/** Searches for a formula that separates two classes, or for one per class if there are more. */
export class SymbolicClassifier extends SymbolicEstimator<ClassifierParams, Labels> {
  static readonly classId: string = 'wlearn.sym.classifier'
  static readonly typeId: string = 'wlearn.sym.classifier@1'

  static async create(params?: ClassifierParams): Promise<SymbolicClassifier> {
    return new SymbolicClassifier(await factory.create('classifier', params))
  }

  static async load(bytes: Bytes): Promise<SymbolicClassifier> {
    return new SymbolicClassifier(await factory.open('classifier', readBundle(bytes)))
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
  predict(X: never): Int32Array | Float64Array
  /** Whole numbers within int32 come back as an Int32Array, and other labels as they were kept. */
  predict(X: Features): Int32Array | Float64Array | Label[]
  predict(X: Features): Int32Array | Float64Array | Label[] {
    const fit = this.fitted()
    return fit.decode(fit.evaluate('predictions', X).data)
  }

  /** Uncalibrated probabilities: rows × classes, row-major, in the order of `labels`. */
  predictProba(X: Features): Float64Array {
    return this.fitted().evaluate('probabilities', X).data
  }

  /** The labels as `predict` gives them, in the order of the columns. */
  get labels(): Int32Array | Float64Array | Label[] {
    const fit = this.fitted()
    return fit.decode(fit.codes)
  }
}
