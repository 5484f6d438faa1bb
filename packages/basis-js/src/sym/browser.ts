// The entry for pages and workers.

import { watchForCore } from '../wlearn/browser.js'
import { loaders } from './base.js'

export * from './index.js'

watchForCore(loaders)
