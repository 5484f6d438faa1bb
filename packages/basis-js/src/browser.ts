// The entry for pages and workers.
import { factory } from './basis/factory.js'
import { watchForCore } from './wlearn/browser.js'

export * from './index.js'

watchForCore(factory.loaders)
