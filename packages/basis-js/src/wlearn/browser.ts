// In pages and workers, core's script may come before ours or after it.
import type { Loaders } from './loaders.js'

export function watchForCore(loaders: Loaders): void {
  const lookForCore = () => loaders.registerIfCoreIsNew()
  lookForCore()
  queueMicrotask(lookForCore)
  globalThis.document?.addEventListener('DOMContentLoaded', lookForCore)
}
