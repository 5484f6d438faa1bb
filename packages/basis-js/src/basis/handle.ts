// One immutable engine model, and the calls that read it.
// A stream is solved by the first call that needs its readout.

import { freeOnFailure } from '../base/cleanup.js'
import { camelKeys } from '../base/values.js'
import type { Reporter } from '../inputs/options.js'
import type { Table } from '../inputs/table.js'
import type { Matrix } from '../inputs/types.js'
import type { Arena, Rows } from '../wasm/arena.js'
import { NULL, type Pointer, type Status } from '../wasm/engine.js'
import { KINDS, type Kind } from '../wasm/kinds.js'
import { Owned, type OwnedCall } from '../wasm/owned.js'
import { documentOf } from '../wlearn/document.js'
import { type CommonFacts, parseFacts, type Settings } from '../wlearn/fit.js'
import { parseJson } from '../wlrn/json.js'
import type { Description } from '../wlrn/payload.js'
import type { BasisExports } from './native.js'

const UNKNOWN_ROW_COUNT = 0

/** As basis_model_describe gives them, but in camelCase. */
export interface Facts extends CommonFacts {
  kind: Kind
  nComponents: number
  outputCols: number
  nOutputs: number
  nScores: number
  threshold: number | null
  params: Settings
  given: Settings
  iterations: number
  converged: boolean
  hasState: boolean
  adapts: boolean
  solved: boolean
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
  #solution: Handle | undefined

  private constructor(make: MakeModel) {
    this.#model = Owned.make('basis_model_free', make)
    this.facts = freeOnFailure(this, () => {
      const facts = parseFacts<Facts>(
        this.#model.call((c, model, arena) =>
          arena.reply((out) => c.basis_model_describe(model, out)),
        ),
      )
      return { ...facts, params: camelKeys(facts.params), given: camelKeys(facts.given) }
    })
  }

  static fit(kind: Kind, params: Settings, rows: Rows, report?: Reporter): Handle {
    return new Handle((c, arena, out) => {
      const [stated, data] = [documentOf(c, arena, params), arena.data(rows)]
      return arena.run(report, (run) => c.basis_fit(KINDS[kind].code, stated, data, run, out))
    })
  }

  /** A stream of no rows, whose columns come from this sample. */
  static start(kind: Kind, params: Settings, sample: Rows, classes: Table | undefined): Handle {
    return new Handle((c, arena, out) =>
      c.basis_stream_start(
        KINDS[kind].code,
        documentOf(c, arena, params),
        arena.data(sample),
        arena.matrix(classes),
        UNKNOWN_ROW_COUNT,
        BASIS_STREAM_STABLE,
        NULL,
        out,
      ),
    )
  }

  static load(manifest: Description, payload: Uint8Array): Handle {
    return new Handle((c, arena, out) =>
      c.basis_load(documentOf(c, arena, manifest), arena.copy(payload), payload.length, out),
    )
  }

  free(): void {
    this.#model.free()
    this.#solution?.free()
  }

  /** Facts whose sizes and settings are known. For a stream that adapts, that takes a fit. */
  get settledFacts(): Facts {
    return (this.facts.adapts ? this.#solved() : this).facts
  }

  add(rows: Rows): Handle {
    // A solved stream may keep its fit through a small batch.
    const stream = this.#solution ?? this
    return new Handle((c, arena, out) =>
      c.basis_stream_add(stream.#model.pointer, arena.data(rows), NULL, out),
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

  evaluate(output: Output, x: Table): Matrix {
    const [code, colsOf] = OUTPUTS[output]
    const cols = colsOf(this.settledFacts)
    const data = this.#callSolved((c, model, arena) =>
      arena.doubles(x.rows * cols, (out) =>
        c.basis_evaluate(model, code, arena.matrix(x), NULL, out),
      ),
    )
    return { data, rows: x.rows, cols }
  }

  intervals(x: Table, coverages: Float64Array): Float64Array {
    return this.#atLevels('basis_predict_interval', x, coverages, 2)
  }

  quantiles(x: Table, levels: Float64Array): Float64Array {
    return this.#atLevels('basis_predict_quantiles', x, levels, 1)
  }

  sets(x: Table, coverage: number): Uint8Array {
    return this.#callSolved((c, model, arena) =>
      arena.flags(x.rows * this.facts.nOutputs, (out) =>
        c.basis_predict_set(model, arena.matrix(x), coverage, NULL, out),
      ),
    )
  }

  explain(x: Table): { values: Float64Array; baseValues: Float64Array } {
    const bases = x.rows * this.facts.nScores
    const both = this.#callSolved((c, model, arena) =>
      arena.doubles(bases * (1 + this.facts.nFeatures), (out) =>
        c.basis_explain(model, arena.matrix(x), NULL, out + 8 * bases, out),
      ),
    )
    return { values: both.slice(bases), baseValues: both.slice(0, bases) }
  }

  /** As JSON. */
  wordShares(x: Table): string {
    return this.#callSolved((c, model, arena) =>
      arena.reply((out) => c.basis_explain_words(model, arena.matrix(x), NULL, out)),
    )
  }

  /** As JSON. */
  effect(columns: readonly unknown[], x: Table | undefined): string {
    return this.#callSolved((c, model, arena) =>
      arena.reply((out) =>
        c.basis_effect(model, documentOf(c, arena, columns), arena.matrix(x), NULL, out),
      ),
    )
  }

  /** As JSON. */
  report(): string {
    return this.#callSolved((c, model, arena) => arena.reply((out) => c.basis_report(model, out)))
  }

  /** As JSON. */
  check(x: Table): string {
    return this.#callSolved((c, model, arena) =>
      arena.reply((out) => c.basis_check(model, arena.matrix(x), NULL, out)),
    )
  }

  importances(x: Table | undefined): Float64Array {
    return this.#callSolved((c, model, arena) =>
      arena.doubles(this.facts.nFeatures, (out) =>
        c.basis_feature_importances(model, arena.matrix(x), NULL, out),
      ),
    )
  }

  coefficients(): Matrix {
    const rows = this.settledFacts.outputCols + 1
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

  #atLevels(
    name: 'basis_predict_interval' | 'basis_predict_quantiles',
    x: Table,
    levels: Float64Array,
    valuesEach: number,
  ): Float64Array {
    return this.#callSolved((c, model, arena) =>
      arena.doubles(x.rows * this.facts.nOutputs * levels.length * valuesEach, (out) =>
        c[name](model, arena.matrix(x), arena.copy(levels), levels.length, NULL, out),
      ),
    )
  }

  #solved(): Handle {
    if (this.facts.solved) return this
    this.#solution ??= new Handle((c, _, out) =>
      c.basis_stream_solve(this.#model.pointer, NULL, out),
    )
    return this.#solution
  }

  #callSolved<Result>(call: ModelCall<Result>): Result {
    return this.#solved().#model.call(call)
  }

  // An exact stream's checkpoint is saved as it stands, so that it never waits for a solve.
  #callSaved<Result>(withState: boolean, call: ModelCall<Result>): Result {
    return withState && !this.facts.adapts ? this.#model.call(call) : this.#callSolved(call)
  }
}
