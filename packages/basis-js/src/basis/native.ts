// The module that the build embeds, and the functions of basis.h that we call in it.

import { type CommonExports, Engine, type Pointer, type Status } from '../wasm/engine.js'
import type { SearchSpace } from '../wlearn/search-space.js'

export type Kind = 'regressor' | 'classifier' | 'transformer'

/** What basis_kind_describe said at build time, in camelCase: AutoML asks before any `create`. */
export interface KindFacts {
  code: number
  defaults: Record<string, unknown>
  automatic: string[]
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

export interface BasisExports extends CommonExports {
  basis_params_new(kind: number): Pointer
  basis_params_free(params: Pointer): void
  basis_params_set_text: Call
  basis_params_set_integer: Call
  basis_params_set_real: Call
  basis_params_set_null: Call
  basis_params_set_other: Call
  basis_params_set_class_weight: Call
  basis_params_check: Call
  basis_fit: Call
  basis_model_free(model: Pointer): void
  basis_model_describe: Call
  basis_evaluate: Call
  basis_predict_interval: Call
  basis_feature_importances: Call
  basis_score: Call
  basis_coefficients: Call
  basis_stream_start: Call
  basis_stream_add: Call
  basis_stream_solve: Call
  basis_save: Call
  basis_manifest: Call
  basis_load: Call
}

export type BasisEngine = Engine<BasisExports>

let started: Promise<BasisEngine> | undefined

/** The one instance that all models share. */
export function startEngine(): Promise<BasisEngine> {
  started ??= Engine.start<BasisExports>(EMBEDDED_MODULE)
  return started
}
