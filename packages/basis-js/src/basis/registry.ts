// Which class opens which files.
import type { Core } from '../base/core.js'
import { startEngine } from '../wasm/instance.js'
import type { Bytes } from '../wlrn/read.js'
import { BasisClassifier } from './classifier.js'
import { factory } from './factory.js'
import { BasisRegressor } from './regressor.js'
import { BasisTransformer } from './transformer.js'

export type AnyBasisModel = BasisRegressor | BasisClassifier | BasisTransformer

factory.register({
  regressor: BasisRegressor,
  classifier: BasisClassifier,
  transformer: BasisTransformer,
})

/** Opens any basis model from the bytes of a WLRN file. It needs no `@wlearn/core`. */
export function load(bytes: Bytes): Promise<AnyBasisModel> {
  return factory.loaders.load(bytes) as Promise<AnyBasisModel>
}

/**
 * Starts the engine now, which the first `create` or `load` would otherwise do. Where compiling is
 * forbidden, first pass the `WebAssembly.Module` of `@wlearn/basis/dist/basis.wasm`.
 */
export async function loadBasis(module?: object): Promise<void> {
  await startEngine(module)
}

/**
 * Lets `@wlearn/core` open our files. Importing this package does so if core is already there;
 * call this for a core that arrives later. It is safe to repeat.
 */
export function registerBasisLoaders(core?: Core): void {
  factory.loaders.join(core, 'registerBasisLoaders')
}
