// In Node, core need not have been imported yet, so this imports it if it is installed.
import { type Core, findCore, useCore } from '../base/core.js'
import type { Loaders } from './loaders.js'

declare function require(name: string): Core

export function joinInstalledCore(loaders: Loaders): void {
  if (!findCore()) {
    try {
      useCore(require('@wlearn/core'))
    } catch (error) {
      // A core that is installed but broken must not pass for one that is absent.
      const { code, message } = error as Error & { code?: string }
      if (code !== 'MODULE_NOT_FOUND' || !message.includes("module '@wlearn/core'")) throw error
    }
  }
  loaders.registerIfCoreIsNew()
}
