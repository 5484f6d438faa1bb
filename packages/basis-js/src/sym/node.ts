// The Node entry.

import { allowImmediateStart } from '../wasm/instance.js'
import { joinInstalledCore } from '../wlearn/node.js'
import { factory } from './factory.js'

export * from './index.js'

declare function require(name: 'node:zlib'): { gunzipSync(packed: Uint8Array): Uint8Array }

joinInstalledCore(factory.loaders)
allowImmediateStart((packed) => require('node:zlib').gunzipSync(packed))
