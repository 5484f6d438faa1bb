// Bundles of one artifact, whose manifest the engine dictates.

import { invalid } from '../base/errors.js'
import { isRecord, show } from '../base/values.js'
import { canonicalJson, Real, unwrapReal } from './json.js'
import { artifactOf, type Bundle } from './read.js'

/** What the engine says a bundle must state about a payload. */
export interface Description extends Record<string, unknown> {
  artifact: { id: string; mediaType: string }
}

/** A copy, since the caller may reuse its bytes while the engine starts. */
export function payloadOf({ toc, blobs }: Bundle): Uint8Array {
  const [entry] = toc
  if (!entry || toc.length > 1) {
    throw invalid(`the bundle must have one artifact; it has ${toc.length}`)
  }
  return new Uint8Array(artifactOf(blobs, entry))
}

/** As payloadOf, for one artifact among any number. */
export function namedPayload(
  { toc, blobs }: Bundle,
  id: string,
): { artifact: Description['artifact']; payload: Uint8Array } {
  const entry = toc.find((each) => each.id === id)
  if (!entry) throw invalid(`the bundle has no artifact ${show(id)}`)
  const artifact = { id, mediaType: String(entry.mediaType ?? '') }
  return { artifact, payload: new Uint8Array(artifactOf(blobs, entry)) }
}

/** No hash covers the manifest, so compare it with what the engine read in the payload. */
export function checkManifest({ manifest, toc }: Bundle, description: Description): void {
  const artifact = { id: toc[0]?.id, mediaType: toc[0]?.mediaType }
  const stated: Record<string, unknown> = { ...manifest, artifact }
  for (const [key, expected] of Object.entries(description)) checkValue(key, stated[key], expected)
}

export function showStated(value: unknown): string {
  return value instanceof Real ? canonicalJson(value) : show(value)
}

function checkValue(path: string, stated: unknown, expected: unknown): void {
  if (isRecord(expected) && isRecord(stated)) {
    for (const key of Object.keys({ ...stated, ...expected }).sort()) {
      if (!Object.hasOwn(stated, key)) throw invalid(`the manifest lacks ${path}.${key}`)
      if (!Object.hasOwn(expected, key)) throw invalid(`the manifest must not have ${path}.${key}`)
      checkValue(`${path}.${key}`, stated[key], expected[key])
    }
  } else if (!same(stated, expected)) {
    throw invalid(
      `the manifest has ${path} = ${showStated(stated)}, but the payload has ${showStated(expected)}`,
    )
  }
}

function same(stated: unknown, expected: unknown): boolean {
  if (Array.isArray(expected) && Array.isArray(stated)) {
    return stated.length === expected.length && expected.every((item, i) => same(stated[i], item))
  }
  // A whole real may be spelt as an integer. Nothing else may change its type.
  return expected instanceof Real ? unwrapReal(stated) === expected.value : stated === expected
}
