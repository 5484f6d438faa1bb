// A running WebAssembly module, and its conventions for statuses, text and progress.
import type { Reporter } from '../inputs/options.js'
import { type ErrorName, failure } from '../wlearn/errors.js'

export type Pointer = number
export type Status = number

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
  basis_data_new(x: Pointer, y: Pointer, weights: Pointer): Pointer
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

export class Engine<Exports extends CommonExports = CommonExports> {
  // A stack, since a progress callback may start another fit.
  readonly #watches: Watch[] = []

  private constructor(readonly c: Exports) {
    c._initialize()
  }

  static async start<Exports extends CommonExports>(gzipBase64: string): Promise<Engine<Exports>> {
    let engine: Engine<Exports>
    try {
      const imports = Engine.#imports(() => engine)
      const { instance } = await WebAssembly.instantiate(await unpack(gzipBase64), imports)
      engine = new Engine(instance.exports as unknown as Exports)
      return engine
    } catch (error) {
      throw cannotStart(error)
    }
  }

  /** From the unpacked module. A page may not compile one this large without waiting. */
  static startNow<Exports extends CommonExports>(module: Uint8Array): Engine<Exports> {
    let engine: Engine<Exports>
    try {
      const imports = Engine.#imports(() => engine)
      const instance = new WebAssembly.Instance(
        new WebAssembly.Module(module as BufferSource),
        imports,
      )
      engine = new Engine(instance.exports as unknown as Exports)
      return engine
    } catch (error) {
      throw cannotStart(error)
    }
  }

  static #imports(engine: () => Engine): WebAssembly.Imports {
    const env = {
      seconds: () => performance.now() / 1000,
      monitor: (context: Pointer, stage: Pointer, fraction: number) =>
        engine().#monitor(context, stage, fraction),
    }
    return { env }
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

  /** Gives `call` a context for basis_run_new, then throws whatever made it stop or fail. */
  watch(report: Reporter, call: (context: Pointer) => Status): void {
    const watch: Watch = { report }
    try {
      const status = call(this.#watches.push(watch))
      if (watch.thrown) throw watch.thrown.error
      this.check(status)
    } finally {
      this.#watches.pop()
    }
  }

  #monitor(context: Pointer, stage: Pointer, fraction: number): number {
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

function cannotStart(error: unknown): Error {
  return failure('BackendError', `the engine, WebAssembly with SIMD, cannot start: ${error}`)
}

export function fromBase64(text: string): Uint8Array {
  return Uint8Array.from(atob(text), (char) => char.charCodeAt(0))
}

// Gzip comes before base64, which would otherwise spoil a server's compression.
async function unpack(gzipBase64: string): Promise<ArrayBuffer> {
  const packed = new Blob([fromBase64(gzipBase64) as BlobPart])
  // Response could collect the stream, but in Node it loads a whole HTTP client.
  const chunks: BlobPart[] = []
  const collect = new WritableStream({ write: (chunk) => void chunks.push(chunk) })
  await packed.stream().pipeThrough(new DecompressionStream('gzip')).pipeTo(collect)
  return new Blob(chunks).arrayBuffer()
}
