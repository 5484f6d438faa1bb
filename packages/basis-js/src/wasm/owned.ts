// Engine memory that outlives a call. The garbage collector frees it if its owner does not.
import { failure } from '../base/errors.js'
import { type Arena, withArena } from './arena.js'
import type { CommonExports, Pointer, Status } from './engine.js'

const forgotten = new FinalizationRegistry<() => void>((release) => release())

export type OwnedCall<Exports, Result> = (c: Exports, pointer: Pointer, arena: Arena) => Result

export class Owned<Exports extends CommonExports> {
  readonly #pointer: Pointer
  #release: (() => void) | undefined

  /** Takes charge of what `make` writes to `out`. */
  static make<Exports extends CommonExports>(
    free: keyof Exports,
    make: (c: Exports, arena: Arena, out: Pointer) => Status,
  ): Owned<Exports> {
    return withArena((c: Exports, arena) => {
      const pointer = arena.word((out) => make(c, arena, out))
      return new Owned(pointer, c[free] as (pointer: Pointer) => void)
    })
  }

  private constructor(pointer: Pointer, free: (pointer: Pointer) => void) {
    this.#pointer = pointer
    this.#release = free.bind(undefined, pointer)
    forgotten.register(this, this.#release, this)
  }

  get pointer(): Pointer {
    // Reading a caller's data can run a getter, which can dispose of the model.
    if (!this.#release) throw failure('DisposedError', 'the fit was freed while it was in use')
    return this.#pointer
  }

  call<Result>(use: OwnedCall<Exports, Result>): Result {
    return withArena((c: Exports, arena) => use(c, this.pointer, arena))
  }

  free(): void {
    forgotten.unregister(this)
    this.#release?.()
    this.#release = undefined
  }
}
