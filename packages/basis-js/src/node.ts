// The Node entry.
import { loaders } from './basis/base.js'
import { joinInstalledCore } from './wlearn/node.js'

export * from './index.js'

joinInstalledCore(loaders)
