// Reads and verifies a WLRN container, accepting what wlearn's own reader accepts.
import { isRecord, show, tagOf } from '../base/values.js'
import { checkSizes, damaged, digest, HEADER_BYTES, MAGIC, VERSION } from './container.js'
import { decodeUtf8, parseJson, unwrapReal } from './json.js'

export type Bytes = ArrayBufferView | ArrayBufferLike

export interface Manifest extends Record<string, unknown> {
  typeId: string
  requires?: string[] | null
}

export interface TocEntry extends Record<string, unknown> {
  id: string
  offset: number
  length: number
  sha256: string
}

/** The parts that wlearn hands to a loader. */
export interface Bundle {
  manifest: Manifest
  toc: TocEntry[]
  blobs: Uint8Array
}

const TYPE_ID = /^[A-Za-z0-9][A-Za-z0-9._-]*@[0-9]+$/
const NESTED = 'application/x-wlearn-bundle'
const MAX_ARTIFACTS = 10_000
const MAX_ID_LENGTH = 1024
const MAX_DEPTH = 32
const MAX_NESTED_BYTES = 2 ** 32

export function readBundle(source: unknown): Bundle {
  return verify(asBytes(source), 0, { bytes: 0 })
}

export function artifactOf(blobs: Uint8Array, { offset, length }: TocEntry): Uint8Array {
  return blobs.subarray(offset, offset + length)
}

function asBytes(source: unknown): Uint8Array {
  const isView = ArrayBuffer.isView(source)
  demand(
    isView || tagOf(source).endsWith('ArrayBuffer'),
    `load takes the bytes of a file, as a Uint8Array or ArrayBuffer; got ${show(source)}`,
  )
  const buffer = isView ? source.buffer : (source as ArrayBuffer)
  // Any view of a detached buffer is a TypeError.
  demand(buffer.byteLength > 0, 'the file has 0 bytes: it is empty, or its buffer was transferred')
  return isView
    ? new Uint8Array(buffer, source.byteOffset, source.byteLength)
    : new Uint8Array(buffer)
}

function verify(bytes: Uint8Array, depth: number, seen: { bytes: number }): Bundle {
  seen.bytes += bytes.length
  demand(depth <= MAX_DEPTH, `bundles are nested more than ${MAX_DEPTH} deep`)
  demand(seen.bytes <= MAX_NESTED_BYTES, 'the nested bundles add up to more than 4 GiB')
  const { manifest, toc, blobs } = split(bytes)
  for (const entry of toc) {
    const artifact = artifactOf(blobs, entry)
    demand(digest(artifact) === entry.sha256, `SHA-256 mismatch for artifact ${show(entry.id)}`)
    if (entry.mediaType !== NESTED) continue
    const child = verify(artifact, depth + 1, seen).manifest
    for (const typeId of [child.typeId, ...(child.requires ?? [])]) {
      demand(manifest.requires?.includes(typeId) ?? true, `manifest.requires lacks ${typeId}`)
    }
  }
  return { manifest, toc, blobs }
}

function split(bytes: Uint8Array): Bundle {
  demand(bytes.length >= HEADER_BYTES, `the file has ${bytes.length} bytes, too few for a bundle`)
  const header = new DataView(bytes.buffer, bytes.byteOffset)
  const word = (index: number) => header.getUint32(4 * index, true)
  demand(word(0) === MAGIC, 'the file is not a WLRN bundle: it does not start with "WLRN"')
  demand(word(1) === VERSION, `the bundle has version ${word(1)}; only ${VERSION} is supported`)
  checkSizes(bytes.length, word(2), word(3))
  const tocStart = HEADER_BYTES + word(2)
  const blobStart = tocStart + word(3)
  demand(
    blobStart <= bytes.length,
    `the bundle is truncated: its header declares ${blobStart} bytes, and it has ${bytes.length}`,
  )
  const blobs = bytes.subarray(blobStart)
  const manifest = checkedManifest(parsePart(bytes.subarray(HEADER_BYTES, tocStart), 'manifest'))
  const toc = checkedToc(parsePart(bytes.subarray(tocStart, blobStart), 'TOC'), blobs.length)
  checkDeclarations(manifest.artifacts, toc)
  return { manifest, toc, blobs }
}

function parsePart(bytes: Uint8Array, name: string): unknown {
  try {
    return parseJson(decodeUtf8(bytes))
  } catch (error) {
    throw damaged(`the ${name} is not valid JSON: ${(error as Error).message}`)
  }
}

function checkedManifest(manifest: unknown): Manifest {
  demand(isRecord(manifest), 'the manifest must be an object')
  demand(isTypeId(manifest.typeId), 'manifest.typeId must be a name with a version, as in "a.b@1"')
  demand(
    unwrapReal(manifest.bundleVersion) === VERSION,
    `manifest.bundleVersion must be ${VERSION}`,
  )
  const requires = manifest.requires ?? []
  demand(
    Array.isArray(requires) && requires.every(isTypeId) && areDistinct(requires),
    'manifest.requires must be a list of distinct type ids',
  )
  demand(Number.isInteger(manifest.seed ?? 0), 'manifest.seed must be an integer')
  for (const key of ['params', 'metadata']) {
    demand(!(key in manifest) || isRecord(manifest[key]), `manifest.${key} must be an object`)
  }
  return manifest as Manifest
}

function checkedToc(toc: unknown, blobBytes: number): TocEntry[] {
  demand(
    Array.isArray(toc) && toc.length <= MAX_ARTIFACTS,
    `the TOC must be a list of at most ${MAX_ARTIFACTS} entries`,
  )
  const entries = toc.map(checkedEntry)
  demand(areDistinct(entries.map(({ id }) => id)), 'the TOC repeats an artifact id')
  let end = 0
  for (const entry of [...entries].sort((a, b) => a.offset - b.offset || a.length - b.length)) {
    demand(entry.offset === end, `artifact ${show(entry.id)} leaves a gap or overlaps another`)
    end += entry.length
  }
  const fault = end > blobBytes ? 'is truncated' : 'has trailing bytes'
  demand(end === blobBytes, `the bundle ${fault}: its TOC lists ${end} bytes of ${blobBytes}`)
  return entries
}

function checkedEntry(entry: unknown, index: number): TocEntry {
  demand(isRecord(entry), `TOC entry ${index} must be an object`)
  const { id, offset, length, sha256, mediaType } = entry
  const valid = {
    id: isText(id) && [...id].length <= MAX_ID_LENGTH,
    offset: Number.isInteger(offset),
    length: Number.isInteger(length) && (length as number) >= 0,
    sha256: isText(sha256),
    mediaType: isText(mediaType ?? 'unstated'),
  }
  for (const [key, ok] of Object.entries(valid)) demand(ok, `TOC entry ${index} has a bad ${key}`)
  return entry as TocEntry
}

function checkDeclarations(declared: unknown, toc: readonly TocEntry[]): void {
  if (declared === undefined || declared === null) return
  const matches = (stated: unknown, index: number) =>
    isRecord(stated) &&
    ['id', 'length', 'sha256', 'mediaType'].every(
      (key) => unwrapReal(stated[key] ?? null) === (toc[index]?.[key] ?? null),
    )
  demand(
    Array.isArray(declared) && declared.length === toc.length && declared.every(matches),
    'manifest.artifacts does not match the TOC',
  )
}

function demand(condition: boolean, fault: string): asserts condition {
  if (!condition) throw damaged(fault)
}

function isText(value: unknown): value is string {
  return typeof value === 'string' && value !== ''
}

function isTypeId(value: unknown): boolean {
  return typeof value === 'string' && TYPE_ID.test(value)
}

function areDistinct(values: readonly unknown[]): boolean {
  return new Set(values).size === values.length
}
