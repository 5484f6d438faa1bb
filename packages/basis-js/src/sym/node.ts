// The Node entry.

import { fromBase64 } from '../wasm/engine.js'
import { joinInstalledCore } from '../wlearn/node.js'
import { loaders } from './base.js'
import { allowImmediateStart } from './native.js'

export * from './index.js'

declare function require(name: 'node:zlib'): { gunzipSync(packed: Uint8Array): Uint8Array }

joinInstalledCore(loaders)
allowImmediateStart((gzipBase64) => require('node:zlib').gunzipSync(fromBase64(gzipBase64)))
