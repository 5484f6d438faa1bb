// WLRN's JSON. Python tells 1.0 from 1, so we keep that difference in order to write the same
// bytes, and to refuse the same files.
import { byCodePoint, isRecord } from '../base/values.js'

/** A number that is spelt as a real even if it is whole. */
export class Real {
  constructor(readonly value: number) {}

  get [Symbol.toStringTag](): string {
    return 'Real'
  }
}

export function unwrapReal(value: unknown): unknown {
  return value instanceof Real ? value.value : value
}

/** Throws on anything but UTF-8, and leaves a byte order mark for JSON to refuse. */
export function decodeUtf8(bytes: Uint8Array): string {
  // A copy, since browsers do not decode shared memory.
  return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes.slice())
}

// A string, with its colon if it is a key; or a number, with its fraction and exponent.
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d+((?:\.\d+)?(?:[eE][+-]?\d+)?)/g

/** As JSON.parse, but a whole number that is spelt as a real becomes a Real. */
export function parseJson(text: string): unknown {
  JSON.parse(text) // the tags below are only sound on valid JSON
  const tagged = text.replace(TOKEN, (token, string?: string, colon?: string, tail?: string) => {
    if (string) return colon ? token : `"s${string.slice(1)}`
    return tail && Number.isInteger(Number(token)) ? `"r${token}"` : token
  })
  return JSON.parse(tagged, (_, value: unknown) => {
    if (typeof value === 'number') return portable(value) + 0 // the integer -0 is 0
    if (typeof value !== 'string') return value
    return value.startsWith('s') ? value.slice(1) : new Real(portable(Number(value.slice(1))))
  })
}

/** Sorted keys, no spaces and only ASCII: what Python's json module writes for wlearn. */
export function canonicalJson(value: unknown): string {
  if (value instanceof Real) return spellReal(value.value)
  if (typeof value === 'number' && !Number.isInteger(value)) return spellReal(value)
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`
  if (isRecord(value)) {
    const keys = Object.keys(value).sort(byCodePoint)
    return `{${keys.map((key) => `${canonicalJson(key)}:${canonicalJson(value[key])}`).join(',')}}`
  }
  return JSON.stringify(value).replace(
    /[^ -~]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  )
}

function spellReal(value: number): string {
  if (Object.is(value, -0)) return '-0.0'
  if (Number.isInteger(value)) return `${value}.0`
  if (Math.abs(value) >= 1e-4) return String(value)
  return value.toExponential().replace(/e-(\d)$/, 'e-0$1')
}

function portable(value: number): number {
  if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value
  throw new RangeError(`${value} is beyond ±(2^53 - 1)`)
}
