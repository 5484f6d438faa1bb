// Parameters under either spelling. The engine holds every default, range and rule.

import { deepCopy } from '../base/copy.js'
import { camelCase } from '../base/values.js'
import { asLabel, stateLabel } from '../inputs/labels.js'
import { numberMapping, weightPairs } from '../inputs/mappings.js'
import type { Table } from '../inputs/table.js'
import { withArena } from '../wasm/arena.js'
import { KINDS, type Kind } from '../wasm/kinds.js'
import { documentOf } from '../wlearn/document.js'
import type { Settings } from '../wlearn/fit.js'
import { unwrapReal } from '../wlrn/json.js'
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
      (camelCase(name) === 'classWeight' && numberMapping(value)) ||
        deepCopy(value, name, unwrapReal),
    ]),
  )
  select(kind, accepted)
  return accepted
}

/** The parameters as the engine takes them for a fit on y, and as the file keeps them. */
export function stateParams(params: Settings, y: Table): { stated: Settings; kept: Settings } {
  const kept = without(params, 'nJobs')
  const stated = { ...params }
  for (const [key, value] of Object.entries(params)) {
    if (key === 'classes' && Array.isArray(value)) {
      kept[key] = stated[key] = value.map((label) => stateLabel(asLabel(label) ?? label))
    }
    const mapping = camelCase(key) === 'classWeight' && numberMapping(value)
    if (!mapping) continue
    const pairs = weightPairs(mapping, y)
    stated[key] = pairs
    // An object's keys are text, which Python would not take for other labels.
    if (pairs.some(([label]) => typeof label !== 'string')) kept[key] = pairs
  }
  return { stated, kept }
}

export function without(params: Settings, ...names: string[]): Settings {
  const dropped = new Set(names.map(camelCase))
  return Object.fromEntries(Object.entries(params).filter(([key]) => !dropped.has(camelCase(key))))
}
