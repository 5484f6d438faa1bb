import type { Features, FitOptions, Labels, Matrix, Targets } from '../inputs/types.js'
import { KINDS, type SearchSpace } from '../wasm/kinds.js'
import { type Bytes, readBundle } from '../wlrn/read.js'
import { factory } from './factory.js'
import { BasisModel } from './model.js'
import type { TransformerParams, TransformerSettings } from './params.js'

/** A sampled feature map on its own, to put before any other model. */
export class BasisTransformer extends BasisModel<TransformerParams, TransformerSettings> {
  static readonly classId: string = 'wlearn.basis.transformer'
  static readonly typeId: string = 'wlearn.basis.transformer@1'

  static async create(params?: TransformerParams): Promise<BasisTransformer> {
    return new BasisTransformer(await factory.create('transformer', params))
  }

  static async load(bytes: Bytes): Promise<BasisTransformer> {
    return new BasisTransformer(await factory.open('transformer', readBundle(bytes)))
  }

  /** The space that wlearn's AutoML samples. */
  static defaultSearchSpace(_task?: string): SearchSpace {
    return structuredClone(KINDS.transformer.searchSpace)
  }

  /** Samples the map. Only SWIM reads `y`. After an error, any earlier fit remains. */
  fit(X: Features, y?: Targets | Labels | null, options?: FitOptions): this {
    return this.train(X, y, options, () => this)
  }

  /** The features of X, which may have no rows. */
  transform(X: Features): Matrix {
    return this.fitted().evaluate('features', X)
  }

  /** `fit`, then `transform` of the same rows. */
  fitTransform(X: Features, y?: Targets | Labels | null, options?: FitOptions): Matrix {
    return this.train(X, y, options, (fit) => fit.evaluate('features', X))
  }

  /** The number of features that `transform` gives. */
  get outputCols(): number {
    return this.fitted().handle.facts.outputCols
  }

  get capabilities(): { transformer: true; sampleWeight: true } {
    return { transformer: true, sampleWeight: true }
  }
}
