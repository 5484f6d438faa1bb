// A running WebAssembly module, and its conventions for statuses, text and progress.

import { type ErrorName, failure } from '../base/errors.js'
import type { Reporter } from '../inputs/options.js'

export type Pointer = number
export type Status = number
export type Call = (...args: number[]) => Status

export const NULL: Pointer = 0

/** What every engine module exports. */
export interface CommonExports {
  memory: { buffer: ArrayBuffer }
  _initialize(): void
  basis_last_error(): Pointer
  basis_check_memory(bytes: number): Status
  basis_alloc(bytes: number): Pointer
  basis_free(memory: Pointer): void
  basis_matrix_new(data: Pointer, dtype: number, rows: number, cols: number): Pointer
  basis_table_new(rows: number, cols: number): Pointer
  basis_table_set(...args: number[]): void
  basis_table_set_zone(...args: number[]): void
  basis_data_new(...matrices: Pointer[]): Pointer
  basis_document_new(): Pointer
  basis_document_free(document: Pointer): void
  basis_document_add: Call
  basis_run_new(threads: number, monitor: Pointer, context: Pointer): Pointer
}

interface Watch {
  report: Reporter
  thrown?: { error: unknown }
}

const ERRORS = new Map<Status, ErrorName>([
  [BASIS_INVALID, 'ValidationError'],
  [BASIS_RESOURCE_LIMIT, 'ResourceLimitError'],
  [BASIS_CANCELLED, 'CancelledError'],
])

export class Engine {
  readonly c: CommonExports
  // A stack, since a progress callback may start another fit.
  readonly #watches: Watch[] = []

  constructor(instance: { exports: unknown }) {
    this.c = instance.exports as CommonExports
    this.c._initialize()
  }

  /** Throws the engine's latest message unless the status is success. */
  check(status: Status): void {
    if (status === 0) return
    throw failure(ERRORS.get(status) ?? 'BackendError', this.text(this.c.basis_last_error()))
  }

  /** A view that the next allocation may detach. */
  bytes(start: Pointer, length?: number): Uint8Array {
    return new Uint8Array(this.c.memory.buffer, start, length)
  }

  text(start: Pointer): string {
    const rest = this.bytes(start)
    return new TextDecoder().decode(rest.subarray(0, rest.indexOf(0)))
  }

  /** Gives `call` a context for basis_run_new, and throws whatever `report` threw. */
  watch(report: Reporter, call: (context: Pointer) => Status): Status {
    const watch: Watch = { report }
    try {
      const status = call(this.#watches.push(watch))
      if (watch.thrown) throw watch.thrown.error
      return status
    } finally {
      this.#watches.pop()
    }
  }

  /** The module's import of that name. */
  monitor(context: Pointer, stage: Pointer, fraction: number): number {
    const watch = this.#watches[context - 1] as Watch
    // An exception that unwound the engine's frames would skip their cleanup.
    try {
      watch.report.call(undefined, this.text(stage), fraction)
      return 0
    } catch (error) {
      watch.thrown = { error }
      return 1
    }
  }
}
