// Parameters under either spelling. The engine holds every default, range and rule.

import { deepCopy } from '../base/copy.js'
import { camelCase } from '../base/values.js'
import { weightMapping } from '../inputs/class-weight.js'
import { withArena } from '../wasm/arena.js'
import { KINDS, type Kind } from '../wasm/kinds.js'
import type { Settings } from '../wlearn/fit.js'
import { unwrapReal } from '../wlrn/json.js'
import { documentOf } from './document.js'
import type { SymExports } from './native.js'
import type { Selection } from './params.js'

/** The strategy and the backend that these parameters choose. */
export function select(kind: Kind, params: Settings): Selection {
  const reply = withArena((c: SymExports, arena) => {
    const stated = documentOf(c, arena, params)
    return arena.reply((out) => c.basis_sym_select(KINDS[kind].code, stated, out))
  })
  return JSON.parse(reply)
}

/** A copy of those that are not null. All but the strategy are checked by fit. */
export function acceptParams(kind: Kind, params: Settings): Settings {
  const given = Object.entries(params).filter(([, value]) => value !== null)
  const accepted = Object.fromEntries(
    given.map(([name, value]) => [
      name,
      (camelCase(name) === 'classWeight' && weightMapping(value)) ||
        deepCopy(value, name, unwrapReal),
    ]),
  )
  select(kind, accepted)
  return accepted
}

/** The key under which the caller gave a camelCase name, if any. */
export function spelling(params: Settings, name: string): string | undefined {
  return Object.keys(params).find((key) => camelCase(key) === name)
}

export function without(params: Settings, ...names: string[]): Settings {
  const dropped = new Set(names.map(camelCase))
  return Object.fromEntries(Object.entries(params).filter(([key]) => !dropped.has(camelCase(key))))
}
