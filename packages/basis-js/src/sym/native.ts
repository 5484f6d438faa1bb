// The module that the build embeds, and the functions of the headers that we call in it.
import { type CommonExports, Engine, type Pointer, type Status } from '../wasm/engine.js'
import { failure } from '../wlearn/errors.js'
import type { SearchSpace } from '../wlearn/search-space.js'

export type Kind = 'regressor' | 'classifier' | 'transformer'

/** What basis_sym_kind_describe said at build time: AutoML asks before any `create`. */
export interface KindFacts {
  code: number
  searchSpace: SearchSpace
  portfolio: object[]
}

declare const EMBEDDED_MODULE: string
declare const EMBEDDED_KINDS: Record<Kind, KindFacts>
declare const EMBEDDED_VERSION: string

export const KINDS: Record<Kind, KindFacts> = EMBEDDED_KINDS
/** The version of this package, and of its engine. */
export const version: string = EMBEDDED_VERSION

type Call = (...args: number[]) => Status

export interface SymExports extends CommonExports {
  basis_sym_document_new(): Pointer
  basis_sym_document_free(document: Pointer): void
  basis_sym_document_add: Call
  basis_sym_select: Call
  basis_sym_fit: Call
  basis_sym_model_free(model: Pointer): void
  basis_sym_model_describe: Call
  basis_sym_evaluate: Call
  basis_sym_score: Call
  basis_sym_formula: Call
  basis_sym_frontier: Call
  basis_sym_save: Call
  basis_sym_manifest: Call
  basis_sym_is_legacy(manifest: Pointer, mediaType: Pointer): number
  basis_sym_load: Call
  basis_sym_search_new: Call
  basis_sym_search_free(search: Pointer): void
  basis_sym_search_propose: Call
  basis_sym_search_describe: Call
  basis_sym_search_array: Call
  basis_sym_search_score: Call
  basis_sym_search_solve: Call
  basis_sym_search_accept: Call
  basis_sym_search_finish: Call
  basis_verify: Call
}

export type SymEngine = Engine<SymExports>

// The build writes the whole module wherever its name stands, so that is in one place.
const packedModule = EMBEDDED_MODULE

let started: Promise<SymEngine> | undefined
let running: SymEngine | undefined
let unpackNow: ((gzipBase64: string) => Uint8Array) | undefined

/** The one instance that all symbolic models share. */
export function startEngine(): Promise<SymEngine> {
  started ??= Engine.start<SymExports>(packedModule).then((engine) => (running = engine))
  return started
}

/** Lets runningEngine start the engine itself, where the platform can unpack it at once. */
export function allowImmediateStart(unpack: (gzipBase64: string) => Uint8Array): void {
  unpackNow = unpack
}

/** For a call that cannot wait. */
export function runningEngine(): SymEngine {
  if (running) return running
  if (!unpackNow) throw failure('BackendError', 'the engine has not started: await loadSym() first')
  running = Engine.startNow<SymExports>(unpackNow(packedModule))
  started ??= Promise.resolve(running)
  return running
}
