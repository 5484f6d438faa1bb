// A caller's nested value as a copy of our own, made in bounded time even if it is cyclic.
import { invalid } from './errors.js'
import { isList, isRecord } from './values.js'

const MAX_DEPTH = 32

/**
 * Typed arrays become arrays, and what is neither a list nor an object is kept as it is.
 * `replace` sees each value before it is copied.
 */
export function deepCopy(
  root: unknown,
  name: string,
  replace: (value: unknown, key: string) => unknown = (value) => value,
): unknown {
  let left = BASIS_VERIFY_MAX_VALUES
  const expect = (count: number) => {
    left -= count
    if (left < 0) throw invalid(`${name} must hold at most ${BASIS_VERIFY_MAX_VALUES} values`)
  }

  const copy = (given: unknown, key: string, depth: number): unknown => {
    const value = replace(given, key)
    if (depth > MAX_DEPTH) return value // which the engine refuses
    if (isList(value)) {
      expect(value.length)
      return Array.from(value, (member) => copy(member, '', depth + 1))
    }
    if (!isRecord(value)) return value
    const members = Object.entries(value)
    expect(members.length)
    return Object.fromEntries(members.map(([at, member]) => [at, copy(member, at, depth + 1)]))
  }

  return copy(root, name, 0)
}

export function withoutUndefined(record: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined))
}
