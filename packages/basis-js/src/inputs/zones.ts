// A time zone as the list of its clocks' changes, since the engine has no database of zones.

// The years 1900 to 2099, in steps shorter than the time between any two changes.
const [FIRST_PROBE, LAST_PROBE, STEP] = [-2_208_988_800, 4_102_444_800, 6 * 86400]
const NAMED = /^\s*\d[^[]*\[!?([\w/+-]+)\]/
const OFFSET = /([+-])(\d\d):(\d\d)(?::(\d\d))?$/

// Only zones that exist are kept, so it stays small.
const known = new Map<string, Float64Array>()

/** As basis_column's `zone`, if texts such as 2024-03-01T10:00+01:00[Europe/Paris] name one. */
export function zoneOfTexts(texts: Iterable<string>): Float64Array | undefined {
  let name: string | undefined
  for (const text of texts) {
    const own = NAMED.exec(text)?.[1]
    const mayBeGap = !own && text.length <= 16 && !/\d/.test(text)
    if (mayBeGap) continue
    if (!own || (name && own !== name)) return undefined
    name = own
  }
  return name ? changesOf(name.toLowerCase()) : undefined
}

function changesOf(timeZone: string): Float64Array | undefined {
  if (known.has(timeZone)) return known.get(timeZone)
  let format: Intl.DateTimeFormat
  try {
    format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' })
  } catch {
    return undefined
  }
  const changes = probe((instant) => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] =
      OFFSET.exec(format.format(1000 * instant)) ?? []
    return (sign === '-' ? -1 : 1) * (3600 * +hours + 60 * +minutes + +seconds)
  })
  known.set(timeZone, changes)
  return changes
}

/** Intl does not list a zone's changes, so each is found by bisection. */
function probe(offsetAt: (instant: number) => number): Float64Array {
  const values = [offsetAt(FIRST_PROBE)]
  for (let at = FIRST_PROBE; at < LAST_PROBE; at += STEP) {
    if (offsetAt(at) === values.at(-1)) continue
    let [before, after] = [at - STEP, at]
    while (after - before > 1) {
      const middle = Math.floor((before + after) / 2)
      if (offsetAt(middle) === values.at(-1)) before = middle
      else after = middle
    }
    values.push(after, offsetAt(at))
  }
  return Float64Array.from(values)
}
