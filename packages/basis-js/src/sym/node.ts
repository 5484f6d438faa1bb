// The Node entry.

import { allowImmediateStart } from '../wasm/instance.js'
import { joinInstalledCore } from '../wlearn/node.js'
import { factory } from './factory.js'

export * from './index.js'

// A bundle in the module format has no `require` for Node's own modules.
declare const process: {
  getBuiltinModule(name: 'node:zlib'): { gunzipSync(packed: Uint8Array): Uint8Array }
}

joinInstalledCore(factory.loaders)
allowImmediateStart((packed) => process.getBuiltinModule('node:zlib').gunzipSync(packed))
