// The functions of basis.h that we call.
import type { Call, CommonExports, Pointer } from '../wasm/engine.js'

export interface BasisExports extends CommonExports {
  basis_params_check: Call
  basis_inspect_target: Call
  basis_fit: Call
  basis_model_free(model: Pointer): void
  basis_model_describe: Call
  basis_report: Call
  basis_check: Call
  basis_evaluate: Call
  basis_predict_interval: Call
  basis_predict_quantiles: Call
  basis_predict_set: Call
  basis_explain: Call
  basis_explain_words: Call
  basis_effect: Call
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
