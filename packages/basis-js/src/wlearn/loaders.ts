// Opening a file by its type id, on our own or on core's behalf.

import { type Core, findCore, useCore } from '../base/core.js'
import { failure } from '../base/errors.js'
import { type Bundle, type Bytes, type Manifest, readBundle, type TocEntry } from '../wlrn/read.js'

type Open = (bundle: Bundle) => Promise<unknown>

export class Loaders {
  readonly #open = new Map<string, Open>()
  #registeredWith: Core | undefined

  add(typeIds: readonly string[], open: Open): void {
    for (const typeId of typeIds) this.#open.set(typeId, open)
  }

  async load(bytes: Bytes): Promise<unknown> {
    const bundle = readBundle(bytes)
    const open = this.#loaderOf(bundle.manifest.typeId)
    for (const typeId of bundle.manifest.requires ?? []) this.#loaderOf(typeId)
    return open(bundle)
  }

  /** For the exported function `caller`, which takes a core or finds one. */
  join(given: Core | undefined, caller: string): void {
    const core = given ?? findCore()
    if (typeof core?.register !== 'function') {
      throw failure('RegistryError', `${caller} needs @wlearn/core: import it, or pass it`)
    }
    useCore(core)
    this.#register(core)
  }

  #register(core: Core): void {
    for (const [typeId, open] of this.#open) {
      const loader = (manifest: Manifest, toc: TocEntry[], blobs: Uint8Array) =>
        open({ manifest, toc, blobs })
      core.register(typeId, loader as never)
    }
    this.#registeredWith = core
  }

  /** Registers once, so that a loader which the caller has put in place of ours stays. */
  registerIfCoreIsNew(): void {
    const core = findCore()
    if (core && core !== this.#registeredWith) this.#register(core)
  }

  #loaderOf(typeId: string): Open {
    const open = this.#open.get(typeId)
    if (open) return open
    throw failure(
      'RegistryError',
      `no loader for ${typeId}; this load opens ${[...this.#open.keys()].join(', ')}. ` +
        '@wlearn/basis and @wlearn/basis/sym each open their own models, ' +
        "and @wlearn/core's load opens pipelines and other models",
    )
  }
}
