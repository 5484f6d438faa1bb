// Hands parameters to the engine, which checks them.

import { invalid } from '../base/errors.js'
import { camelCase, show } from '../base/values.js'
import { CodeWeights, provisionalWeights, weightMapping } from '../inputs/class-weight.js'
import { type Arena, withArena } from '../wasm/arena.js'
import type { Pointer, Status } from '../wasm/engine.js'
import { KINDS, type Kind, type KindFacts } from '../wasm/kinds.js'
import type { Settings } from '../wlearn/fit.js'
import type { BasisExports } from './native.js'

/** The build adds the defaults, and the sorted names of the parameters that may be 'auto'. */
export const RULES = KINDS as Record<Kind, KindFacts & { defaults: Settings; automatic: string[] }>

/** Those of these parameters that the model keeps, checked, with defaults filled in. */
export function acceptParams(kind: Kind, given: Settings): Settings {
  const { defaults } = RULES[kind]
  // The engine also answers to Python's spellings, which would be lost here.
  for (const name of Object.keys(given)) {
    if (name.includes('_') && Object.hasOwn(defaults, camelCase(name))) {
      throw invalid(`unknown parameter ${show(name)}; use ${show(camelCase(name))}`)
    }
  }
  const mapping = 'classWeight' in defaults ? weightMapping(given.classWeight) : undefined
  const checked = mapping ? { ...given, classWeight: provisionalWeights(mapping) } : given
  withArena((c: BasisExports, arena) => nativeParams(c, arena, kind, checked))

  const all: Settings = { ...defaults, ...given, ...(mapping && { classWeight: mapping }) }
  return Object.fromEntries(Object.keys(defaults).map((name) => [name, all[name]]))
}

/** A checked basis_params that lives as long as the arena. */
export function nativeParams(c: BasisExports, arena: Arena, kind: Kind, params: Settings): Pointer {
  const native = arena.own(c.basis_params_new(KINDS[kind].code), c.basis_params_free)

  const set = (name: Pointer, value: unknown): Status => {
    if (value === null) return c.basis_params_set_null(native, name)
    if (typeof value === 'string') return c.basis_params_set_text(native, name, arena.text(value))
    if (typeof value !== 'number') {
      const shown = typeof value === 'bigint' ? `the bigint ${show(value)}` : show(value)
      return c.basis_params_set_other(native, name, arena.text(shown))
    }
    const setter = Number.isInteger(value) ? c.basis_params_set_integer : c.basis_params_set_real
    return setter(native, name, value)
  }

  for (const [name, value] of Object.entries(params)) {
    if (value instanceof CodeWeights) {
      for (const entry of value) arena.check(c.basis_params_set_class_weight(native, ...entry))
    } else {
      arena.check(set(arena.text(name), value))
    }
  }
  arena.check(c.basis_params_check(native))
  return native
}
