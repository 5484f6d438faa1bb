// The arguments and results of one call, in the engine's memory, freed together.

import { failure } from '../base/errors.js'
import { tagOf } from '../base/values.js'
import type { Numbers } from '../inputs/numbers.js'
import type { Reporter } from '../inputs/options.js'
import { type CommonExports, type Engine, NULL, type Pointer, type Status } from './engine.js'
import { runningEngine } from './instance.js'

const DTYPES: Record<string, number> = {
  Float64Array: BASIS_FLOAT64,
  Float32Array: BASIS_FLOAT32,
  Int32Array: BASIS_INT32,
  Uint8Array: BASIS_UINT8,
}

export interface Rows {
  x: Numbers
  y: Numbers | undefined
  weights: Numbers | undefined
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
    // C would stop at a NUL, and might accept the part before it.
    return this.copy(new TextEncoder().encode(`${text.replaceAll('\0', '\\0')}\0`))
  }

  matrix(matrix: Numbers | undefined): Pointer {
    if (!matrix) return NULL
    const { data, rows, cols } = matrix
    const dtype = DTYPES[tagOf(data)] as number
    return this.own(this.#engine.c.basis_matrix_new(this.copy(data), dtype, rows, cols))
  }

  data({ x, y, weights }: Rows): Pointer {
    const { c } = this.#engine
    return this.own(c.basis_data_new(this.matrix(x), this.matrix(y), this.matrix(weights)))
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
