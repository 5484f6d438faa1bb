// The Node entry.
import { factory } from './basis/factory.js'
import { joinInstalledCore } from './wlearn/node.js'

export * from './index.js'

joinInstalledCore(factory.loaders)
