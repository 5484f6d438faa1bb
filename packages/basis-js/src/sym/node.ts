// The Node entry.

import { joinInstalledCore } from '../wlearn/node.js'
import { loaders } from './base.js'

export * from './index.js'

joinInstalledCore(loaders)
