// The entry for pages and workers.
import { loaders } from './basis/base.js'
import { watchForCore } from './wlearn/browser.js'

export * from './index.js'

watchForCore(loaders)
