// Parameters and manifests, handed to the engine as the caller holds them.
import { isRecord, show } from '../base/values.js'
import { type Arena, withArena } from '../wasm/arena.js'
import { type CommonExports, NULL, type Pointer } from '../wasm/engine.js'
import { Real } from '../wlrn/json.js'

/** A basis_document that holds a JSON-like value, and lives as long as the arena. */
export function documentOf(c: CommonExports, arena: Arena, root: unknown): Pointer {
  const document = arena.own(c.basis_document_new(), c.basis_document_free)

  const put = (key: string | undefined, item: number, number = 0, text?: string) =>
    withArena((_, brief) => {
      const pointerTo = (each?: string) => (each === undefined ? NULL : brief.text(each))
      brief.check(c.basis_document_add(document, pointerTo(key), item, pointerTo(text), number))
    })

  const add = (key: string | undefined, value: unknown): void => {
    if (value === null) put(key, BASIS_NULL)
    else if (typeof value === 'boolean') put(key, BASIS_BOOLEAN, Number(value))
    else if (typeof value === 'string') put(key, BASIS_TEXT, 0, value)
    else if (Number.isInteger(value)) put(key, BASIS_INTEGER, value as number)
    else if (typeof value === 'number') put(key, BASIS_REAL, value)
    else if (value instanceof Real) put(key, BASIS_REAL, value.value)
    else if (Array.isArray(value)) {
      put(key, BASIS_LIST)
      for (const member of value) add(undefined, member)
      put(undefined, BASIS_END)
    } else if (isRecord(value)) {
      put(key, BASIS_OBJECT)
      for (const entry of Object.entries(value)) add(...entry)
      put(undefined, BASIS_END)
    } else {
      const shown = typeof value === 'bigint' ? `the bigint ${show(value)}` : show(value)
      put(key, BASIS_OTHER, 0, shown)
    }
  }

  add(undefined, root)
  return document
}
