// The module that the build embeds in this bundle, and the one instance that its models share.
import { failure } from '../base/errors.js'
import { Engine } from './engine.js'

declare const EMBEDDED_BUILD: string
declare const EMBEDDED_MODULE: string
declare const EMBEDDED_VERSION: string

/** The version of this package, and of its engine. */
export const version: string = EMBEDDED_VERSION

// The build writes the whole module wherever its name stands, so that is in one place.
const gzipBase64 = EMBEDDED_MODULE

let starting: Promise<void> | undefined
let running: Engine | undefined
let gunzipNow: ((packed: Uint8Array) => Uint8Array) | undefined

/** `compiled` takes the place of the embedded module, for runtimes that compile nothing. */
export async function startEngine(compiled?: unknown): Promise<void> {
  if (compiled !== undefined && !isOfThisBuild(compiled)) {
    const [file] = EMBEDDED_BUILD.split(' ')
    throw failure(
      'ValidationError',
      `the module must be a WebAssembly.Module of dist/${file}, from this build of @wlearn/basis`,
    )
  }
  if (running) return
  if (compiled || !starting) starting = start(compiled).catch(cannotStart)
  await starting
}

// Another build's module could have other functions or layouts, and would then corrupt memory.
function isOfThisBuild(module: unknown): module is WebAssembly.Module {
  return (
    module instanceof WebAssembly.Module &&
    WebAssembly.Module.customSections(module, EMBEDDED_BUILD).length > 0
  )
}

/** Lets runningEngine start the engine itself. A page cannot: it must compile asynchronously. */
export function allowImmediateStart(gunzip: (packed: Uint8Array) => Uint8Array): void {
  gunzipNow = gunzip
}

export function runningEngine(): Engine {
  if (running) return running
  if (!gunzipNow) throw failure('BackendError', 'the engine has not started: await loadSym() first')
  try {
    const module = new WebAssembly.Module(gunzipNow(packed()) as BufferSource)
    running = new Engine(new WebAssembly.Instance(module, IMPORTS))
    return running
  } catch (error) {
    return cannotStart(error)
  }
}

const IMPORTS = {
  env: {
    seconds: () => performance.now() / 1000,
    monitor: (context: number, stage: number, fraction: number) =>
      runningEngine().monitor(context, stage, fraction),
  },
}

async function start(compiled?: WebAssembly.Module): Promise<void> {
  const instance = compiled
    ? await WebAssembly.instantiate(compiled, IMPORTS)
    : (await WebAssembly.instantiate(await gunzip(packed()), IMPORTS)).instance
  // runningEngine may have got there first, and its instance may hold models by now.
  running ??= new Engine(instance)
}

function cannotStart(error: unknown): never {
  throw failure('BackendError', `the engine, WebAssembly with SIMD, cannot start: ${error}`)
}

// Gzip comes before base64, which would otherwise spoil a server's compression.
function packed(): Uint8Array {
  return Uint8Array.from(atob(gzipBase64), (char) => char.charCodeAt(0))
}

// Response could collect the stream, but in Node it loads a whole HTTP client. So could a Blob, but
// WebKit cannot read one in a worker of a page that was opened from the disk.
async function gunzip(bytes: Uint8Array): Promise<ArrayBuffer> {
  // Gzip ends with the length of its content.
  const whole = new Uint8Array(new DataView(bytes.buffer).getUint32(bytes.length - 4, true))
  let filled = 0
  const collect = new WritableStream<Uint8Array>({
    write(chunk) {
      whole.set(chunk, filled)
      filled += chunk.length
    },
  })
  const { readable, writable } = new DecompressionStream('gzip')
  const writer = writable.getWriter()
  await Promise.all([readable.pipeTo(collect), writer.write(bytes as BufferSource), writer.close()])
  return whole.buffer
}
