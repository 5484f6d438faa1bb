// @wlearn/basis/score: loads, predicts and explains, and leaves out all that fits.
import { failure, invalid } from '../base/errors.js'
import { Handle } from '../basis/handle.js'
import { startEngine } from '../wasm/instance.js'
import { onlyPayload } from '../wlrn/payload.js'
import { type Bytes, readBundle } from '../wlrn/read.js'
import { ClassificationScorer, RegressionScorer } from './models.js'

export type { Explanation } from '../basis/explanation.js'
export * from '../wlearn/exports.js'
export type { IntervalPrediction, QuantilePrediction } from '../wlearn/prediction.js'
export { ClassificationScorer, RegressionScorer }

/** Opens a basis regressor or classifier from the bytes of a WLRN file. Its `kind` says which. */
export async function load(bytes: Bytes): Promise<RegressionScorer | ClassificationScorer> {
  const bundle = readBundle(bytes)
  const { typeId } = bundle.manifest
  if (!/^wlearn\.basis\.(regressor|classifier)@/.test(typeId)) {
    throw failure(
      'RegistryError',
      `@wlearn/basis/score opens basis regressors and classifiers, and this is a ${typeId}`,
    )
  }
  const { artifact, payload } = onlyPayload(bundle)
  await startEngine()
  const handle = Handle.load({ ...bundle.manifest, artifact }, payload)
  if (!handle.facts.solved) {
    handle.free()
    throw invalid(
      'this checkpoint of a stream has not been solved; save the model without its state',
    )
  }
  return new (handle.facts.kind === 'regressor' ? RegressionScorer : ClassificationScorer)(handle)
}

/**
 * Starts the engine now, which the first `load` would otherwise do. Where compiling is forbidden,
 * first pass the `WebAssembly.Module` of `@wlearn/basis/dist/score.wasm`.
 */
export async function loadScore(module?: object): Promise<void> {
  await startEngine(module)
}
