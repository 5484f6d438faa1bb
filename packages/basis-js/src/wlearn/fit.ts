// The result of a fit. It never changes; a refit replaces it whole.
import { type Numbers, readFeatures } from '../inputs/numbers.js'
import type { Matrix } from '../inputs/types.js'
import type { Names } from '../wlrn/names.js'

export type Settings = Record<string, unknown>

/** The arguments of `fit` or `partialFit`, as the caller passed them. */
export interface Given {
  X: unknown
  y: unknown
  options: unknown
}

/** A model in the engine. */
export interface AnyHandle {
  readonly facts: { nFeatures: number }
  evaluate(output: string, x: Numbers): Matrix
  free(): void
}

export abstract class Fitted<Handle extends AnyHandle = AnyHandle, Extras extends Names = Names> {
  protected constructor(
    readonly handle: Handle,
    /** What a file keeps beside the payload. */
    readonly extras: Extras,
  ) {}

  /** The parameters as the caller of `fit` had them, apart from nJobs. */
  abstract givenParams(): Settings

  abstract toBytes(): Uint8Array

  readFeatures(X: unknown): Numbers {
    return readFeatures(X, { count: this.handle.facts.nFeatures, names: this.extras.featureNames })
  }

  /** `readFeatures` for a call with a result per row, which is allocated before X is checked. */
  readQuery(X: unknown): Numbers {
    const x = this.readFeatures(X)
    // The engine refuses a wrong width whatever the rows, and memory is never given back.
    return x.cols === this.handle.facts.nFeatures ? x : { ...x, rows: Math.min(x.rows, 1) }
  }

  evaluate(output: Parameters<Handle['evaluate']>[0], X: unknown): Matrix {
    return this.handle.evaluate(output, this.readQuery(X))
  }

  free(): void {
    this.handle.free()
  }
}
