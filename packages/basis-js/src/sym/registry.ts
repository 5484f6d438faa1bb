// Which class opens which files.
import type { Core } from '../base/core.js'
import { startEngine } from '../wasm/instance.js'
import type { Bytes } from '../wlrn/read.js'
import { SymbolicClassifier } from './classifier.js'
import { factory } from './factory.js'
import { SymbolicRegressor } from './regressor.js'
import { FormulaTransformer } from './transformer.js'

export type AnySymbolicModel = SymbolicRegressor | SymbolicClassifier | FormulaTransformer

factory.register({
  regressor: SymbolicRegressor,
  classifier: SymbolicClassifier,
  transformer: FormulaTransformer,
})

/** Opens any symbolic model from the bytes of a WLRN file. It needs no `@wlearn/core`. */
export function load(bytes: Bytes): Promise<AnySymbolicModel> {
  return factory.loaders.load(bytes) as Promise<AnySymbolicModel>
}

/**
 * Starts the engine now, which the first `create` or `load` would otherwise do. Where compiling is
 * forbidden, first pass the `WebAssembly.Module` of `@wlearn/basis/dist/sym.wasm`.
 */
export async function loadSym(module?: object): Promise<void> {
  await startEngine(module)
}

/**
 * Lets `@wlearn/core` open symbolic files. Importing this module does so if core is already there;
 * call this for a core that arrives later. It is safe to repeat.
 */
export function registerSymLoaders(core?: Core): void {
  factory.loaders.join(core, 'registerSymLoaders')
}
