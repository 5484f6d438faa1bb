// One immutable engine model, and the calls that read it.
// A stream is solved by the first call that needs its readout.

import { freeOnFailure } from '../base/cleanup.js'
import { camelKeys } from '../base/values.js'
import type { Numbers } from '../inputs/numbers.js'
import type { Reporter } from '../inputs/options.js'
import type { Matrix } from '../inputs/types.js'
import type { Arena, Rows } from '../wasm/arena.js'
import { NULL, type Pointer, type Status } from '../wasm/engine.js'
import type { Kind } from '../wasm/kinds.js'
import { Owned, type OwnedCall } from '../wasm/owned.js'
import type { Settings } from '../wlearn/fit.js'
import { parseJson } from '../wlrn/json.js'
import type { Description } from '../wlrn/payload.js'
import type { BasisExports } from './native.js'
import { nativeParams } from './settings.js'

const UNKNOWN_ROW_COUNT = 0

/** As basis_model_describe gives them, but in camelCase. */
export interface Facts {
  kind: Kind
  nFeatures: number
  nComponents: number
  outputCols: number
  nOutputs: number
  classes: number[]
  params: Settings
  iterations: number
  converged: boolean
  hasState: boolean
  solved: boolean
  intervals: string | null
}

export type Output = 'predictions' | 'scores' | 'probabilities' | 'features' | 'gradients'

const OUTPUTS: Record<Output, [code: number, cols: (facts: Facts) => number]> = {
  predictions: [BASIS_PREDICTIONS, (facts) => (facts.kind === 'classifier' ? 1 : facts.nOutputs)],
  scores: [BASIS_SCORES, (facts) => facts.nOutputs],
  probabilities: [BASIS_PROBABILITIES, (facts) => facts.nOutputs],
  features: [BASIS_FEATURES, (facts) => facts.outputCols],
  gradients: [BASIS_GRADIENTS, (facts) => facts.nOutputs * facts.nFeatures],
}

type ModelCall<Result> = OwnedCall<BasisExports, Result>
type MakeModel = (c: BasisExports, arena: Arena, out: Pointer) => Status

export class Handle {
  readonly facts: Facts
  readonly #model: Owned<BasisExports>
  #solution: Owned<BasisExports> | undefined

  private constructor(make: MakeModel) {
    this.#model = Owned.make('basis_model_free', make)
    this.facts = freeOnFailure(this, () => {
      const facts = JSON.parse(
        this.#model.call((c, model, arena) =>
          arena.reply((out) => c.basis_model_describe(model, out)),
        ),
      )
      return camelKeys({ ...facts, params: camelKeys(facts.params) }) as unknown as Facts
    })
  }

  static fit(kind: Kind, params: Settings, rows: Rows, report?: Reporter): Handle {
    return new Handle((c, arena, out) => {
      const [native, data] = [nativeParams(c, arena, kind, params), arena.data(rows)]
      return arena.run(report, (run) => c.basis_fit(native, data, run, out))
    })
  }

  /** A stream of no rows, whose map and settings come from this sample. */
  static start(kind: Kind, params: Settings, sample: Rows, classes: Numbers | undefined): Handle {
    return new Handle((c, arena, out) =>
      c.basis_stream_start(
        nativeParams(c, arena, kind, params),
        arena.data(sample),
        arena.matrix(classes),
        UNKNOWN_ROW_COUNT,
        BASIS_STREAM_STABLE,
        NULL,
        out,
      ),
    )
  }

  static load(payload: Uint8Array, intervals: string | undefined): Handle {
    return new Handle((c, arena, out) => {
      const text = intervals === undefined ? NULL : arena.text(intervals)
      return c.basis_load(arena.copy(payload), payload.length, text, out)
    })
  }

  free(): void {
    this.#model.free()
    this.#solution?.free()
  }

  add(rows: Rows): Handle {
    return new Handle((c, arena, out) =>
      c.basis_stream_add(this.#model.pointer, arena.data(rows), NULL, out),
    )
  }

  payload(withState: boolean): Uint8Array {
    return this.#callSaved(withState, (c, model, arena) =>
      arena.bytes((out, size) => c.basis_save(model, Number(withState), out, size)),
    )
  }

  manifest(withState: boolean): Description {
    return parseJson(
      this.#callSaved(withState, (c, model, arena) =>
        arena.reply((out) => c.basis_manifest(model, Number(withState), out)),
      ),
    ) as Description
  }

  evaluate(output: Output, x: Numbers): Matrix {
    const [code, colsOf] = OUTPUTS[output]
    const cols = colsOf(this.facts)
    const data = this.#callSolved((c, model, arena) =>
      arena.doubles(x.rows * cols, (out) =>
        c.basis_evaluate(model, code, arena.matrix(x), NULL, out),
      ),
    )
    return { data, rows: x.rows, cols }
  }

  interval(x: Numbers, coverage: number): { lower: Float64Array; upper: Float64Array } {
    const count = x.rows * this.facts.nOutputs
    const both = this.#callSolved((c, model, arena) =>
      arena.doubles(2 * count, (out) =>
        c.basis_predict_interval(model, arena.matrix(x), coverage, NULL, out, out + 8 * count),
      ),
    )
    return { lower: both.slice(0, count), upper: both.slice(count) }
  }

  importances(x: Numbers): Float64Array {
    return this.#callSolved((c, model, arena) =>
      arena.doubles(this.facts.nFeatures, (out) =>
        c.basis_feature_importances(model, arena.matrix(x), NULL, out),
      ),
    )
  }

  coefficients(): Matrix {
    const rows = this.facts.outputCols + 1
    const cols = this.facts.nOutputs
    const data = this.#callSolved((c, model, arena) =>
      arena.doubles(rows * cols, (out) => c.basis_coefficients(model, NULL, out)),
    )
    return { data, rows, cols }
  }

  score(rows: Rows): number {
    return this.#callSolved((c, model, arena) =>
      arena.doubles(1, (out) => c.basis_score(model, arena.data(rows), NULL, out)),
    )[0] as number
  }

  #callSolved<Result>(call: ModelCall<Result>): Result {
    if (this.facts.solved) return this.#model.call(call)
    this.#solution ??= Owned.make<BasisExports>('basis_model_free', (c, _, out) =>
      c.basis_stream_solve(this.#model.pointer, NULL, out),
    )
    return this.#solution.call(call)
  }

  // A checkpoint is saved as it stands, so that saving one never waits for a solve.
  #callSaved<Result>(withState: boolean, call: ModelCall<Result>): Result {
    return withState ? this.#model.call(call) : this.#callSolved(call)
  }
}
