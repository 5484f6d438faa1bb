// The entry for pages and workers, where core's script may come before ours or after it.
import { loaders } from './basis/base.js'

export * from './index.js'

const lookForCore = () => loaders.registerIfCoreIsNew()

lookForCore()
queueMicrotask(lookForCore)
globalThis.document?.addEventListener('DOMContentLoaded', lookForCore)
