// What the reader and the writer of the WLRN container must agree on.
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex } from '@noble/hashes/utils.js'
import { failure } from '../base/errors.js'

/** "WLRN" as a little-endian u32. */
export const MAGIC = 0x4e524c57
export const VERSION = 1
export const HEADER_BYTES = 16

export function checkSizes(bundle: number, manifest: number, toc: number): void {
  if (bundle > 2 ** 30) throw damaged(`the bundle has ${bundle} bytes; the limit is 1 GiB`)
  if (Math.max(manifest, toc) > 2 ** 24) {
    throw damaged(
      `the manifest and TOC have ${manifest} and ${toc} bytes; the limit is 16 MiB each`,
    )
  }
}

export function digest(bytes: Uint8Array): string {
  return bytesToHex(sha256(bytes))
}

export function damaged(message: string): Error {
  return failure('BundleError', message)
}
