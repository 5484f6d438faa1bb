// Bundles of one artifact, whose manifest the engine dictates.

import { invalid } from '../base/errors.js'
import { show } from '../base/values.js'
import { artifactOf, type Bundle } from './read.js'

/** What the engine says a bundle must state about a payload. */
export interface Description extends Record<string, unknown> {
  artifact: { id: string; mediaType: string }
}

/** A copy of a payload, since the caller may reuse its bytes while the engine starts. */
export interface Payload {
  artifact: Description['artifact']
  payload: Uint8Array
}

export function onlyPayload(bundle: Bundle): Payload {
  const [entry, ...others] = bundle.toc
  if (entry && others.length === 0) return namedPayload(bundle, entry.id)
  throw invalid(`the bundle must have one artifact; it has ${bundle.toc.length}`)
}

export function namedPayload({ toc, blobs }: Bundle, id: string): Payload {
  const entry = toc.find((each) => each.id === id)
  if (!entry) throw invalid(`the bundle has no artifact ${show(id)}`)
  const artifact = { id, mediaType: String(entry.mediaType ?? '') }
  return { artifact, payload: new Uint8Array(artifactOf(blobs, entry)) }
}
