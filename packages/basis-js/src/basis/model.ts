// What the regressor, the classifier and the transformer share.
import { numberMapping } from '../inputs/mappings.js'
import type { Given } from '../wlearn/fit.js'
import { Model } from '../wlearn/model.js'
import { Fit } from './fit.js'
import type { Resolved } from './params.js'

export abstract class BasisModel<Params, Kept> extends Model<Params, Kept, Fit> {
  /** The number of units or landmarks in the fitted map. */
  get nComponents(): number {
    return this.fitted().handle.settledFacts.nComponents
  }

  /** Parameters that fit the same model again. `'auto'` stays where no one value would. */
  get resolvedParams(): Resolved<Kept> {
    const { params } = this.fitted().handle.settledFacts
    const monotonic = numberMapping(params.monotonic)
    return { ...params, ...(monotonic && { monotonic }) } as Resolved<Kept>
  }

  protected train<Result>(
    X: unknown,
    y: unknown,
    options: unknown,
    use: (fit: Fit) => Result,
  ): Result {
    return this.refit((params) => Fit.train(this.kind, params, { X, y, options }), use)
  }

  protected addBatch(given: Given): void {
    this.refit(
      (params) => (this.isFitted ? this.fitted().add(given) : Fit.start(this.kind, params, given)),
      () => {},
    )
  }
}
