// One immutable engine model, and the calls that read it.
// A stream is solved by the first call that needs its readout.
import type { Numbers } from '../inputs/numbers.js'
import type { Reporter } from '../inputs/options.js'
import type { Matrix } from '../inputs/types.js'
import { camelKeys } from '../inputs/values.js'
import { type Arena, type Rows, withArena } from '../wasm/arena.js'
import { NULL, type Pointer } from '../wasm/engine.js'
import { Owned } from '../wasm/owned.js'
import type { Settings } from '../wlearn/model.js'
import { parseJson } from '../wlrn/json.js'
import type { Description } from '../wlrn/payload.js'
import type { BasisEngine, BasisExports, Kind } from './native.js'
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

type ModelCall<Result> = (c: BasisExports, model: Pointer, arena: Arena) => Result

export class Handle {
  readonly facts: Facts
  readonly #engine: BasisEngine
  readonly #model: Owned
  #solution: Owned | undefined

  private constructor(engine: BasisEngine, pointer: Pointer) {
    this.#engine = engine
    this.#model = new Owned(pointer, engine.c.basis_model_free)
    try {
      const facts = JSON.parse(
        this.#call((c, model, arena) => arena.reply((out) => c.basis_model_describe(model, out))),
      )
      this.facts = camelKeys({ ...facts, params: camelKeys(facts.params) }) as unknown as Facts
    } catch (error) {
      this.free()
      throw error
    }
  }

  static fit(
    engine: BasisEngine,
    kind: Kind,
    params: Settings,
    rows: Rows,
    report?: Reporter,
  ): Handle {
    const pointer = withArena(engine, (arena) => {
      const native = nativeParams(engine, arena, kind, params)
      const data = arena.data(rows)
      return arena.word((out) =>
        arena.run(report, (run) => engine.c.basis_fit(native, data, run, out)),
      )
    })
    return new Handle(engine, pointer)
  }

  /** A stream of no rows, whose map and settings come from this sample. */
  static start(
    engine: BasisEngine,
    kind: Kind,
    params: Settings,
    sample: Rows,
    classes: Numbers | undefined,
  ): Handle {
    const pointer = withArena(engine, (arena) => {
      const native = nativeParams(engine, arena, kind, params)
      const data = arena.data(sample)
      const labels = arena.matrix(classes)
      return arena.word((out) =>
        engine.check(
          engine.c.basis_stream_start(
            native,
            data,
            labels,
            UNKNOWN_ROW_COUNT,
            BASIS_STREAM_STABLE,
            NULL,
            out,
          ),
        ),
      )
    })
    return new Handle(engine, pointer)
  }

  static load(engine: BasisEngine, payload: Uint8Array, intervals: string | undefined): Handle {
    const pointer = withArena(engine, (arena) => {
      const bytes = arena.copy(payload)
      const text = intervals === undefined ? NULL : arena.text(intervals)
      return arena.word((out) =>
        engine.check(engine.c.basis_load(bytes, payload.length, text, out)),
      )
    })
    return new Handle(engine, pointer)
  }

  free(): void {
    this.#model.free()
    this.#solution?.free()
  }

  add(rows: Rows): Handle {
    const pointer = this.#call((c, model, arena) =>
      arena.word((out) =>
        this.#engine.check(c.basis_stream_add(model, arena.data(rows), NULL, out)),
      ),
    )
    return new Handle(this.#engine, pointer)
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

  #call<Result>(call: ModelCall<Result>, model = this.#model): Result {
    return withArena(this.#engine, (arena) => call(this.#engine.c, model.pointer, arena))
  }

  #callSolved<Result>(call: ModelCall<Result>): Result {
    if (this.facts.solved) return this.#call(call)
    this.#solution ??= this.#call((c, model, arena) => {
      const solved = arena.word((out) => this.#engine.check(c.basis_stream_solve(model, NULL, out)))
      return new Owned(solved, c.basis_model_free)
    })
    return this.#call(call, this.#solution)
  }

  // A checkpoint is saved as it stands, so that saving one never waits for a solve.
  #callSaved<Result>(withState: boolean, call: ModelCall<Result>): Result {
    return withState ? this.#call(call) : this.#callSolved(call)
  }
}
