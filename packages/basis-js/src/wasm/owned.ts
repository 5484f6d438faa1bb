// Engine memory that outlives a call. The garbage collector frees it if its owner does not.
import { failure } from '../wlearn/errors.js'
import type { Pointer } from './engine.js'

const forgotten = new FinalizationRegistry<() => void>((release) => release())

export class Owned {
  readonly #pointer: Pointer
  #release: (() => void) | undefined

  constructor(pointer: Pointer, free: (pointer: Pointer) => void) {
    this.#pointer = pointer
    this.#release = free.bind(undefined, pointer)
    forgotten.register(this, this.#release, this)
  }

  get pointer(): Pointer {
    // Reading a caller's data can run a getter, which can dispose of the model.
    if (!this.#release) throw failure('DisposedError', 'the fit was freed while it was in use')
    return this.#pointer
  }

  free(): void {
    forgotten.unregister(this)
    this.#release?.()
    this.#release = undefined
  }
}
