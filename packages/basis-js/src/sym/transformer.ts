import { scorerOf } from '../inputs/options.js'
import { copyFeatures } from '../inputs/table.js'
import type { Features, FitOptions, Matrix, Targets } from '../inputs/types.js'
import { KINDS, type SearchSpace } from '../wasm/kinds.js'
import { type Bytes, readBundle } from '../wlrn/read.js'
import { factory } from './factory.js'
import { SymbolicModel } from './model.js'
import type { TransformerParams } from './params.js'
import type { ScorerOptions } from './scorer.js'

/** Searches for several formulas that predict a numeric y, and gives their values as features. */
export class FormulaTransformer extends SymbolicModel<TransformerParams, true> {
  static readonly classId: string = 'wlearn.sym.transformer'
  static readonly typeId: string = 'wlearn.sym.transformer@1'

  static async create(params?: TransformerParams): Promise<FormulaTransformer> {
    return new FormulaTransformer(await factory.create('transformer', params))
  }

  static async load(bytes: Bytes): Promise<FormulaTransformer> {
    return new FormulaTransformer(await factory.open('transformer', readBundle(bytes)))
  }

  /** The space that wlearn's AutoML samples. The class decides the task. */
  static defaultSearchSpace(_task?: string): SearchSpace {
    return structuredClone(KINDS.transformer.searchSpace)
  }

  /** Searches for the formulas with a scorer of your own. Until the end, any earlier fit remains. */
  fit(X: Features, y: Targets, options: ScorerOptions): Promise<this>
  /**
   * Searches for the formulas. After an error, any earlier fit remains.
   * A missing y is an error, although the type of a Pipeline's step must admit it.
   */
  fit(X: Features, y: Targets | undefined, options?: FitOptions): this
  fit(X: Features, y: Targets | undefined, options?: FitOptions): this | Promise<this> {
    return this.train({ X, y, options }, () => this)
  }

  /** The formulas' values, a column for each. X itself is not passed on. */
  transform(X: Features): Matrix {
    return this.fitted().evaluate('features', X)
  }

  /** `fit`, then `transform` of the same rows. */
  fitTransform(X: Features, y: Targets, options: ScorerOptions): Promise<Matrix>
  fitTransform(X: Features, y: Targets | undefined, options?: FitOptions): Matrix
  fitTransform(
    X: Features,
    y: Targets | undefined,
    options?: FitOptions,
  ): Matrix | Promise<Matrix> {
    if (scorerOf(options) !== undefined) return this.#fitTransformLater(X, y, options)
    return this.train({ X, y, options }, (fit) => fit.evaluate('features', X))
  }

  /** The `data` of `transform`. */
  predict(X: Features): Float64Array {
    return this.transform(X).data
  }

  // The caller may reuse X as soon as it has the Promise.
  async #fitTransformLater(X: Features, y: unknown, options: unknown): Promise<Matrix> {
    const kept = copyFeatures(X)
    return this.train({ X, y, options }, (fit) => fit.handle.evaluate('features', kept))
  }
}
