// In Node, core need not have been imported yet, so this imports it if it is installed.
import { type Core, findCore, useCore } from '../base/core.js'
import type { Loaders } from './loaders.js'

declare function require(name: string): Core

export function joinInstalledCore(loaders: Loaders): void {
  if (!findCore()) {
    try {
      const core = require('@wlearn/core')
      // A bundler may put an empty module in the place of a peer that is absent.
      if ('register' in core) useCore(core)
    } catch {
      // Each runtime and bundler has its own error for an absent module. A program that needs core
      // imports it too, and so learns if it is broken.
    }
  }
  loaders.registerIfCoreIsNew()
}
