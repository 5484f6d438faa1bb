// The entry for pages and workers.

import { watchForCore } from '../wlearn/browser.js'
import { factory } from './factory.js'

export * from './index.js'

watchForCore(factory.loaders)
