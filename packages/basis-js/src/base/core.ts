// The seam with @wlearn/core, which is optional and never embedded.

/** The part of `@wlearn/core` that this package calls. */
export interface Core {
  // `never` admits a core whose own types describe its loaders in any way.
  register(typeId: string, loader: never): unknown
}

// Core owns this symbol: it would adopt, or refuse, anything that we put there.
const API = Symbol.for('wlearn.core.api')

let given: Core | undefined

export function useCore(core: Core): void {
  given = core
}

export function findCore(): Core | undefined {
  return given ?? (globalThis as { [API]?: Core })[API]
}
