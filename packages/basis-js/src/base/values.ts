// Telling apart, and putting into words, whatever a caller passes.
// Types go by tag, since `instanceof` fails on values from a frame, a vm context or a test runner.

const SHOWN_LENGTH = 60

export function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1)
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return tagOf(value) === 'Object'
}

/** An array or a typed array. */
export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || (ArrayBuffer.isView(value) && 'length' in value)
}

/** A short spelling for a message. */
export function show(value: unknown, depth = 0): string {
  if (typeof value === 'string') return `'${shorten(value)}'`
  if (typeof value === 'function') return 'a function'
  if (typeof value !== 'object' || value === null) return shorten(String(value))
  if (depth > 1) return '...'
  if (Array.isArray(value)) return `[${listed(value, (item) => show(item, depth + 1))}]`
  if (!isRecord(value)) return `an object of type ${tagOf(value)}`
  return `{${listed(Object.keys(value), (key) => `${shorten(key)}: ${show(value[key], depth + 1)}`)}}`
}

function listed<Item>(items: readonly Item[], spell: (item: Item) => string): string {
  const shown = Array.from(items.slice(0, 10), (item) => spell(item)).join(', ')
  return items.length > 10 ? `${shown} and ${items.length - 10} more` : shown
}

export function camelCase(name: string): string {
  return name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())
}

export function camelKeys(record: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [camelCase(key), value]))
}

/** Python's order for text. JavaScript's own, by UTF-16 unit, differs beyond U+FFFF. */
export function byCodePoint(first: string, second: string): number {
  let at = 0
  while (at < first.length && first.codePointAt(at) === second.codePointAt(at)) at++
  return (first.codePointAt(at) ?? -1) - (second.codePointAt(at) ?? -1)
}

function shorten(text: string): string {
  return text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}...` : text
}
