// Which class opens which files.
import type { Core } from '../wlearn/core.js'
import type { Bytes } from '../wlrn/read.js'
import { loaders, startLoaded, typeIdsOf } from './base.js'
import { SymbolicClassifier } from './classifier.js'
import { startEngine } from './native.js'
import { SymbolicRegressor } from './regressor.js'
import { FormulaTransformer } from './transformer.js'

export type AnySymbolicModel = SymbolicRegressor | SymbolicClassifier | FormulaTransformer

for (const [kind, Class] of [
  ['regressor', SymbolicRegressor],
  ['classifier', SymbolicClassifier],
  ['transformer', FormulaTransformer],
] as const) {
  loaders.add(typeIdsOf(kind), async (bundle) => new Class(await startLoaded(kind, bundle)))
}

/** Opens any symbolic model from the bytes of a WLRN file. It needs no `@wlearn/core`. */
export function load(bytes: Bytes): Promise<AnySymbolicModel> {
  return loaders.load(bytes) as Promise<AnySymbolicModel>
}

/** Starts the engine now, which the first `create` or `load` would otherwise do. */
export async function loadSym(): Promise<void> {
  await startEngine()
}

/**
 * Lets `@wlearn/core` open symbolic files. Importing this module does so if core is already there;
 * call this for a core that arrives later. It is safe to repeat.
 */
export function registerSymLoaders(core?: Core): void {
  loaders.join(core, 'registerSymLoaders')
}
