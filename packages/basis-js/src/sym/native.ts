// The functions of basis_sym.h and basis_verify.h that we call.
import type { Call, CommonExports, Pointer } from '../wasm/engine.js'

export interface SymExports extends CommonExports {
  basis_sym_select: Call
  basis_sym_fit: Call
  basis_sym_model_free(model: Pointer): void
  basis_sym_model_describe: Call
  basis_sym_evaluate: Call
  basis_sym_predict_interval: Call
  basis_sym_score: Call
  basis_sym_formula: Call
  basis_sym_frontier: Call
  basis_sym_frontier_table: Call
  basis_sym_constants: Call
  basis_sym_constant_units: Call
  basis_sym_model_select: Call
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
