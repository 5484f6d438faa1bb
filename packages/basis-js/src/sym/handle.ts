// One immutable symbolic model in the engine, and the calls that read it.
import type { Numbers } from '../inputs/numbers.js'
import type { Reporter } from '../inputs/options.js'
import type { Matrix } from '../inputs/types.js'
import { camelKeys } from '../inputs/values.js'
import { type Arena, type Rows, withArena } from '../wasm/arena.js'
import { NULL, type Pointer } from '../wasm/engine.js'
import { Owned } from '../wasm/owned.js'
import { invalid } from '../wlearn/errors.js'
import type { Settings } from '../wlearn/model.js'
import { parseJson } from '../wlrn/json.js'
import type { Description } from '../wlrn/payload.js'
import { documentOf } from './document.js'
import { KINDS, type Kind, type SymEngine, type SymExports } from './native.js'
import type { Selection } from './params.js'

/** As basis_sym_model_describe gives them, but in camelCase. */
export interface Facts extends Selection {
  kind: Kind
  legacy: boolean
  nFeatures: number
  nOutputs: number
  nFormulas: number
  classes: number[]
}

export type Output = 'predictions' | 'scores' | 'probabilities' | 'features'

const OUTPUTS: Record<Output, [code: number, cols: (facts: Facts) => number]> = {
  predictions: [BASIS_PREDICTIONS, (facts) => (facts.kind === 'transformer' ? facts.nOutputs : 1)],
  scores: [BASIS_SCORES, (facts) => facts.nOutputs],
  features: [BASIS_FEATURES, (facts) => facts.nOutputs],
  probabilities: [BASIS_PROBABILITIES, (facts) => facts.classes.length],
}
const FORMATS = { json: BASIS_SYM_FORMAT_JSON, text: BASIS_SYM_FORMAT_TEXT }

type ColumnNames = readonly string[] | undefined

export class Handle {
  readonly facts: Facts
  readonly #engine: SymEngine
  readonly #model: Owned

  /** Takes charge of a model that the engine has made. */
  constructor(engine: SymEngine, pointer: Pointer) {
    this.#engine = engine
    this.#model = new Owned(pointer, engine.c.basis_sym_model_free)
    try {
      const reply = this.#call((c, model, arena) =>
        arena.reply((out) => c.basis_sym_model_describe(model, out)),
      )
      this.facts = camelKeys(JSON.parse(reply)) as unknown as Facts
    } catch (error) {
      this.free()
      throw error
    }
  }

  static fit(
    engine: SymEngine,
    kind: Kind,
    params: Settings,
    rows: Rows,
    report?: Reporter,
  ): Handle {
    const pointer = withArena(engine, (arena) => {
      const stated = documentOf(engine, arena, params)
      const data = arena.data(rows)
      return arena.word((out) =>
        arena.run(report, (run) =>
          engine.c.basis_sym_fit(KINDS[kind].code, stated, data, run, out),
        ),
      )
    })
    return new Handle(engine, pointer)
  }

  static load(
    engine: SymEngine,
    { artifact, ...manifest }: Description,
    payload: Uint8Array,
  ): Handle {
    const { c } = engine
    const pointer = withArena(engine, (arena) => {
      const stated = documentOf(engine, arena, manifest)
      const media = arena.text(artifact.mediaType)
      const parsed = c.basis_sym_is_legacy(stated, media)
        ? legacyDocument(engine, arena, payload)
        : NULL
      const bytes = arena.copy(payload)
      return arena.word((out) =>
        engine.check(c.basis_sym_load(stated, media, bytes, payload.length, parsed, out)),
      )
    })
    return new Handle(engine, pointer)
  }

  free(): void {
    this.#model.free()
  }

  payload(): Uint8Array {
    return this.#call((c, model, arena) =>
      arena.bytes((out, size) => c.basis_sym_save(model, out, size)),
    )
  }

  manifest(): Description {
    return parseJson(
      this.#call((c, model, arena) => arena.reply((out) => c.basis_sym_manifest(model, out))),
    ) as Description
  }

  evaluate(output: Output, x: Numbers): Matrix {
    const [code, colsOf] = OUTPUTS[output]
    const cols = colsOf(this.facts)
    const data = this.#call((c, model, arena) =>
      arena.doubles(x.rows * cols, (out) =>
        c.basis_sym_evaluate(model, code, arena.matrix(x), NULL, out),
      ),
    )
    return { data, rows: x.rows, cols }
  }

  score(rows: Rows): number {
    return this.#call((c, model, arena) =>
      arena.doubles(1, (out) => c.basis_sym_score(model, arena.data(rows), NULL, out)),
    )[0] as number
  }

  formula(index: number, format: 'json' | 'text', names: ColumnNames): string {
    return this.#call((c, model, arena) => {
      const list = names ? documentOf(this.#engine, arena, names) : NULL
      return arena.reply((out) => c.basis_sym_formula(model, index, FORMATS[format], list, out))
    })
  }

  frontier(names: ColumnNames): string {
    return this.#call((c, model, arena) => {
      const list = names ? documentOf(this.#engine, arena, names) : NULL
      return arena.reply((out) => c.basis_sym_frontier(model, list, out))
    })
  }

  #call<Result>(call: (c: SymExports, model: Pointer, arena: Arena) => Result): Result {
    return withArena(this.#engine, (arena) => call(this.#engine.c, this.#model.pointer, arena))
  }
}

function legacyDocument(engine: SymEngine, arena: Arena, payload: Uint8Array): Pointer {
  let parsed: unknown
  try {
    parsed = JSON.parse(new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(payload))
  } catch (error) {
    throw invalid(`the legacy payload is not valid JSON: ${(error as Error).message}`)
  }
  return documentOf(engine, arena, parsed)
}
