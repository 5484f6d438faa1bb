// One immutable symbolic model in the engine, and the calls that read it.

import { freeOnFailure } from '../base/cleanup.js'
import { invalid } from '../base/errors.js'
import type { Reporter } from '../inputs/options.js'
import type { Table } from '../inputs/table.js'
import type { Matrix } from '../inputs/types.js'
import type { Arena, Rows } from '../wasm/arena.js'
import { NULL, type Pointer, type Status } from '../wasm/engine.js'
import { KINDS, type Kind } from '../wasm/kinds.js'
import { Owned } from '../wasm/owned.js'
import { documentOf } from '../wlearn/document.js'
import { type CommonFacts, parseFacts, type Settings } from '../wlearn/fit.js'
import { decodeUtf8, parseJson } from '../wlrn/json.js'
import type { Description } from '../wlrn/payload.js'
import type { SymExports } from './native.js'
import type { Selection } from './params.js'

/** As basis_sym_model_describe gives them, but in camelCase. */
export interface Facts extends CommonFacts, Selection {
  kind: Kind
  legacy: boolean
  nOutputs: number
  nFormulas: number
  nFrontier: number
  converged: boolean
  warning: string
}

export type Output = 'predictions' | 'scores' | 'probabilities' | 'features'

const OUTPUTS: Record<Output, [code: number, cols: (facts: Facts) => number]> = {
  predictions: [BASIS_PREDICTIONS, (facts) => (facts.kind === 'transformer' ? facts.nOutputs : 1)],
  scores: [BASIS_SCORES, (facts) => facts.nOutputs],
  features: [BASIS_FEATURES, (facts) => facts.nOutputs],
  probabilities: [BASIS_PROBABILITIES, (facts) => facts.classes.length],
}
const FORMATS = { json: BASIS_SYM_FORMAT_JSON, text: BASIS_SYM_FORMAT_TEXT }

export class Handle {
  readonly facts: Facts
  readonly #model: Owned<SymExports>

  /** Takes charge of the model that `make` writes to `out`. */
  constructor(make: (c: SymExports, arena: Arena, out: Pointer) => Status) {
    this.#model = Owned.make('basis_sym_model_free', make)
    this.facts = freeOnFailure(this, () => {
      const reply = this.#model.call((c, model, arena) =>
        arena.reply((out) => c.basis_sym_model_describe(model, out)),
      )
      return parseFacts<Facts>(reply)
    })
  }

  static fit(kind: Kind, params: Settings, rows: Rows, report?: Reporter): Handle {
    return new Handle((c, arena, out) => {
      const [stated, data] = [documentOf(c, arena, params), arena.data(rows)]
      return arena.run(report, (run) => c.basis_sym_fit(KINDS[kind].code, stated, data, run, out))
    })
  }

  static load({ artifact, ...manifest }: Description, payload: Uint8Array): Handle {
    return new Handle((c, arena, out) => {
      const stated = documentOf(c, arena, manifest)
      const media = arena.text(artifact.mediaType)
      const legacy = c.basis_sym_is_legacy(stated, media)
      const parsed = legacy ? documentOf(c, arena, parseLegacy(payload)) : NULL
      return c.basis_sym_load(stated, media, arena.copy(payload), payload.length, parsed, out)
    })
  }

  free(): void {
    this.#model.free()
  }

  payload(): Uint8Array {
    return this.#model.call((c, model, arena) =>
      arena.bytes((out, size) => c.basis_sym_save(model, out, size)),
    )
  }

  manifest(): Description {
    return parseJson(
      this.#model.call((c, model, arena) => arena.reply((out) => c.basis_sym_manifest(model, out))),
    ) as Description
  }

  evaluate(output: Output, x: Table): Matrix {
    const [code, colsOf] = OUTPUTS[output]
    const cols = colsOf(this.facts)
    const data = this.#model.call((c, model, arena) =>
      arena.doubles(x.rows * cols, (out) =>
        c.basis_sym_evaluate(model, code, arena.matrix(x), NULL, out),
      ),
    )
    return { data, rows: x.rows, cols }
  }

  intervals(x: Table, coverages: Float64Array): Float64Array {
    const count = coverages.length
    return this.#model.call((c, model, arena) =>
      arena.doubles(x.rows * count * 2, (out) =>
        c.basis_sym_predict_interval(
          model,
          arena.matrix(x),
          arena.copy(coverages),
          count,
          NULL,
          out,
        ),
      ),
    )
  }

  score(rows: Rows): number {
    return this.#model.call((c, model, arena) =>
      arena.doubles(1, (out) => c.basis_sym_score(model, arena.data(rows), NULL, out)),
    )[0] as number
  }

  formula(index: number, format: 'json' | 'text'): string {
    return this.#model.call((c, model, arena) =>
      arena.reply((out) => c.basis_sym_formula(model, index, FORMATS[format], NULL, out)),
    )
  }

  frontier(call: 'basis_sym_frontier' | 'basis_sym_frontier_table' = 'basis_sym_frontier'): string {
    return this.#model.call((c, model, arena) => arena.reply((out) => c[call](model, NULL, out)))
  }

  constants(index: number): string {
    return this.#model.call((c, model, arena) =>
      arena.reply((out) => c.basis_sym_constants(model, index, out)),
    )
  }

  constantUnits(index: number, params: Settings): string {
    return this.#model.call((c, model, arena) => {
      const stated = documentOf(c, arena, params)
      return arena.reply((out) => c.basis_sym_constant_units(model, index, stated, out))
    })
  }

  select(index: number): Handle {
    return this.#model.call(
      (_c, model) => new Handle((c, _arena, out) => c.basis_sym_model_select(model, index, out)),
    )
  }
}

function parseLegacy(payload: Uint8Array): unknown {
  try {
    return JSON.parse(decodeUtf8(payload))
  } catch (error) {
    throw invalid(`the legacy payload is not valid JSON: ${(error as Error).message}`)
  }
}
