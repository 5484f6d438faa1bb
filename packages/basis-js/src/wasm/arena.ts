// The arguments and results of one call, in the engine's memory, freed together.

import { failure } from '../base/errors.js'
import { tagOf } from '../base/values.js'
import type { Reporter } from '../inputs/options.js'
import type { Columns, Table } from '../inputs/table.js'
import { type CommonExports, type Engine, NULL, type Pointer, type Status } from './engine.js'
import { runningEngine } from './instance.js'
import { textBytes, writeText } from './text.js'

const DTYPES: Record<string, number> = {
  Float64Array: BASIS_FLOAT64,
  Float32Array: BASIS_FLOAT32,
  Int32Array: BASIS_INT32,
  Uint8Array: BASIS_UINT8,
}

export interface Rows {
  x: Table
  y: Table | undefined
  weights: Table | undefined
  groups?: Table | undefined
}

/** `Exports` says which module the caller's bundle embeds. */
export function withArena<Exports extends CommonExports, Result>(
  use: (c: Exports, arena: Arena) => Result,
): Result {
  const engine = runningEngine()
  const arena = new Arena(engine)
  try {
    return use(engine.c as Exports, arena)
  } finally {
    arena.release()
  }
}

export class Arena {
  readonly #engine: Engine
  readonly #owned: [Pointer, (pointer: Pointer) => void][] = []

  constructor(engine: Engine) {
    this.#engine = engine
  }

  check(status: Status): void {
    this.#engine.check(status)
  }

  /** Takes charge of what an allocating function returned. */
  own(pointer: Pointer, free = this.#engine.c.basis_free): Pointer {
    if (pointer === NULL) throw failure('ResourceLimitError', 'the engine is out of memory')
    this.#owned.push([pointer, free])
    return pointer
  }

  release(): void {
    for (const [pointer, free] of this.#owned.reverse()) free(pointer)
  }

  allocate(bytes: number): Pointer {
    // The size would wrap on its way into a 32-bit argument.
    this.check(this.#engine.c.basis_check_memory(bytes))
    const pointer = this.#engine.c.basis_alloc(bytes)
    if (pointer !== NULL) return this.own(pointer)
    throw failure('ResourceLimitError', `out of memory: ${bytes} bytes are needed`)
  }

  copy({ buffer, byteOffset, byteLength }: ArrayBufferView): Pointer {
    const pointer = this.allocate(byteLength)
    // An empty array's buffer may have been transferred, and then allows no view.
    if (byteLength > 0)
      this.#engine.bytes(pointer).set(new Uint8Array(buffer, byteOffset, byteLength))
    return pointer
  }

  text(text: string): Pointer {
    const pointer = this.allocate(textBytes(text))
    writeText(this.#engine.bytes(pointer), 0, text)
    return pointer
  }

  matrix(matrix: Table | undefined): Pointer {
    if (!matrix) return NULL
    if ('columns' in matrix) return this.#columns(matrix)
    const { data, rows, cols } = matrix
    const dtype = DTYPES[tagOf(data)] as number
    return this.own(this.#engine.c.basis_matrix_new(this.copy(data), dtype, rows, cols))
  }

  data({ x, y, weights, groups }: Rows): Pointer {
    const matrices = [x, y, weights, groups].map((each) => this.matrix(each))
    return this.own(this.#engine.c.basis_data_new(...matrices))
  }

  /** Gives `call` a basis_run that reports progress, if anyone listens. */
  run(report: Reporter | undefined, call: (run: Pointer) => Status): Status {
    if (!report) return call(NULL)
    const engine = this.#engine
    return engine.watch(report, (context) =>
      call(this.own(engine.c.basis_run_new(0, NULL, context))),
    )
  }

  /** The pointer or size that `call` writes. */
  word(call: (out: Pointer) => Status): number {
    const out = this.allocate(4)
    this.check(call(out))
    return this.#wordAt(out)
  }

  /** A copy of the doubles that `call` writes. */
  doubles(count: number, call: (out: Pointer) => Status): Float64Array {
    const out = this.allocate(8 * count)
    this.check(call(out))
    return this.#doublesAt(out, count)
  }

  /** A copy of the zeros and ones that `call` writes, a byte each. */
  flags(count: number, call: (out: Pointer) => Status): Uint8Array {
    const out = this.allocate(count)
    this.check(call(out))
    return this.#engine.bytes(out, count).slice()
  }

  /** `doubles`, of which `call` writes only some; the rest are 0. */
  someDoubles(count: number, call: (out: Pointer) => Status): Float64Array {
    return this.doubles(count, (out) => {
      this.#engine.bytes(out, 8 * count).fill(0)
      return call(out)
    })
  }

  /** A copy of the doubles that `call` points to, which stay the engine's. */
  borrowed(call: (out: Pointer, count: Pointer) => Status): Float64Array {
    return this.#doublesAt(...this.#span(call))
  }

  /** A copy of the bytes that `call` allocates. */
  bytes(call: (out: Pointer, size: Pointer) => Status): Uint8Array {
    const [start, size] = this.#span(call)
    return this.#engine.bytes(this.own(start), size).slice()
  }

  /** The text that `call` allocates. */
  reply(call: (out: Pointer) => Status): string {
    return this.#engine.text(this.own(this.word(call)))
  }

  // One allocation for all the columns: with a single record, that is most of the cost.
  #columns({ rows, cols, columns, names }: Columns): Pointer {
    const { c } = this.#engine
    let [doubleCount, codeCount, textSize] = [0, 0, 0]
    for (const name of names ?? []) textSize += textBytes(name)
    for (const { data, codes, texts } of columns) {
      doubleCount += data?.length ?? 0
      codeCount += codes?.length ?? 0
      if (texts) for (const text of texts.keys()) textSize += textBytes(text)
    }
    const table = this.own(c.basis_table_new(rows, cols))
    let dataAt = this.allocate(8 * doubleCount + 4 * codeCount + textSize)
    let codesAt = dataAt + 8 * doubleCount
    let textAt = codesAt + 4 * codeCount
    const { buffer } = c.memory
    const doubles = new Float64Array(buffer)
    const words = new Int32Array(buffer)
    const bytes = new Uint8Array(buffer)
    columns.forEach(({ type, data, codes, texts }, col) => {
      const nameAt = names ? textAt : NULL
      if (names) textAt = writeText(bytes, textAt, names[col] as string)
      const textsAt = textAt
      if (texts) for (const text of texts.keys()) textAt = writeText(bytes, textAt, text)
      if (data) doubles.set(data, dataAt / 8)
      if (codes) words.set(codes, codesAt / 4)
      c.basis_table_set(
        table,
        col,
        nameAt,
        type,
        data ? dataAt : NULL,
        BASIS_FLOAT64,
        codes ? codesAt : NULL,
        textsAt,
        texts?.size ?? 0,
      )
      dataAt += 8 * (data?.length ?? 0)
      codesAt += 4 * (codes?.length ?? 0)
    })
    // These allocate, which may detach the views above.
    columns.forEach(({ zone }, col) => {
      if (zone) c.basis_table_set_zone(table, col, this.copy(zone), zone.length >> 1)
    })
    return table
  }

  #span(call: (out: Pointer, length: Pointer) => Status): [Pointer, number] {
    const length = this.allocate(4)
    return [this.word((out) => call(out, length)), this.#wordAt(length)]
  }

  #wordAt(start: Pointer): number {
    return new DataView(this.#engine.c.memory.buffer).getUint32(start, true)
  }

  #doublesAt(start: Pointer, count: number): Float64Array {
    return new Float64Array(this.#engine.c.memory.buffer, start, count).slice()
  }
}
