// A search in the engine that stops at each batch for the caller's scorer.

import { invalid } from '../base/errors.js'
import { camelKeys, isList, show } from '../base/values.js'
import type { Reporter } from '../inputs/options.js'
import type { Rows } from '../wasm/arena.js'
import { NULL } from '../wasm/engine.js'
import { KINDS, type Kind } from '../wasm/kinds.js'
import { Owned } from '../wasm/owned.js'
import { documentOf } from '../wlearn/document.js'
import type { Settings } from '../wlearn/fit.js'
import { Handle } from './handle.js'
import type { SymExports } from './native.js'
import type { Batch, Scorer, SearchData } from './scorer.js'

type Rules = Pick<Batch, 'strategy' | 'loss' | 'huberDelta' | 'terms' | 'ridge' | 'scorerDtype'>

/** As basis_sym_search_describe gives it while a batch is pending, but in camelCase. */
interface State extends Rules, Omit<SearchData, 'inputs' | 'weights'> {
  progress: number
  batch: { id: number; head: number; standardised: boolean; candidates: number; results: number }
}

const PART_VALUES = 5

export class Search {
  readonly #search: Owned<SymExports>
  #data: SearchData | undefined
  #targets: { aim: string; values: Float64Array } | undefined
  #pending: number | undefined

  constructor(kind: Kind, params: Settings, rows: Rows) {
    this.#search = Owned.make<SymExports>('basis_sym_search_free', (c, arena, out) => {
      const [stated, data] = [documentOf(c, arena, params), arena.data(rows)]
      return c.basis_sym_search_new(KINDS[kind].code, stated, data, NULL, out)
    })
  }

  /** Runs to the end, and frees the search whatever happens. */
  async run(scorer: Scorer, report: Reporter | undefined): Promise<Handle> {
    try {
      while (this.#propose()) {
        const state = this.#describe()
        report?.('searching', state.progress)
        this.#pending = state.batch.id
        const results = readNumbers(await scorer(this.#batch(state)), "the scorer's results")
        this.#pending = undefined
        this.#accept(state.batch.id, results)
      }
      report?.('searching', 1)
      return new Handle((c, _, out) => c.basis_sym_search_finish(this.#search.pointer, out))
    } finally {
      this.#pending = undefined
      this.#search.free()
    }
  }

  #propose(): boolean {
    const batch = this.#search.call((c, search, arena) =>
      arena.word((out) => c.basis_sym_search_propose(search, NULL, out)),
    )
    return batch !== 0
  }

  #describe(): State {
    const reply = this.#search.call((c, search, arena) =>
      arena.reply((out) => c.basis_sym_search_describe(search, out)),
    )
    return camelKeys(JSON.parse(reply)) as unknown as State
  }

  #batch({ batch, rows, trainRows, nFeatures, ...state }: State): Batch {
    this.#data ??= {
      inputs: this.#array(BASIS_SYM_INPUTS),
      weights: this.#array(BASIS_SYM_WEIGHTS),
      rows,
      trainRows,
      nFeatures,
    }
    const aim = `${batch.head} ${batch.standardised}`
    if (this.#targets?.aim !== aim) this.#targets = { aim, values: this.#array(BASIS_SYM_TARGETS) }
    const { strategy, loss, huberDelta, terms, ridge, scorerDtype } = state
    const rules = strategy === 'tree' ? { huberDelta } : { terms, ridge, scorerDtype }
    return {
      ...({ strategy, loss, ...rules } as Rules),
      head: batch.head,
      data: this.#data,
      targets: this.#targets.values,
      candidates: this.#candidates(),
      width: batch.results / batch.candidates,
      score: () => this.#score(batch),
      solve: (factors) => this.#solve(batch, readNumbers(factors, 'factors')),
    }
  }

  #candidates(): Float64Array[] {
    const parts = this.#array(BASIS_SYM_CANDIDATES)
    let end = 0
    return Array.from(this.#array(BASIS_SYM_SIZES), (size) => {
      end += size * PART_VALUES
      return parts.subarray(end - size * PART_VALUES, end)
    })
  }

  #score({ id, results }: State['batch']): Float64Array {
    this.#requirePending(id)
    return this.#search.call((c, search, arena) =>
      arena.doubles(results, (out) => c.basis_sym_search_score(search, NULL, out, results)),
    )
  }

  #solve({ id, results }: State['batch'], factors: Float64Array): Float64Array {
    this.#requirePending(id)
    return this.#search.call((c, search, arena) =>
      arena.someDoubles(results, (out) =>
        c.basis_sym_search_solve(search, arena.copy(factors), factors.length, out, results),
      ),
    )
  }

  #accept(id: number, results: Float64Array): void {
    this.#search.call((c, search, arena) =>
      arena.check(c.basis_sym_search_accept(search, id, arena.copy(results), results.length)),
    )
  }

  #requirePending(id: number): void {
    if (this.#pending !== id) throw invalid('this batch is no longer pending')
  }

  /** A copy, since the engine's memory can move while the scorer works. */
  #array(which: number): Float64Array {
    return this.#search.call((c, search, arena) =>
      arena.borrowed((out, count) => c.basis_sym_search_array(search, which, out, count)),
    )
  }
}

// Float64Array.from would turn null, a text or a nested list into a number.
function readNumbers(given: unknown, name: string): Float64Array {
  if (!isList(given)) throw invalid(`${name} must be a flat list of numbers; got ${show(given)}`)
  for (let index = 0; index < given.length; index++) {
    if (typeof given[index] === 'number') continue
    throw invalid(`${name} must be a flat list of numbers; item ${index} is ${show(given[index])}`)
  }
  return Float64Array.from(given as ArrayLike<number>)
}
