// The licences of what the bundles contain, copied from the versions that went into them.
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname } from 'node:path'

/** @param {string} path */
const read = (path) => readFileSync(path, 'utf8').trim()

/** @param {string} zig the folder of the ziglang package */
export function thirdPartyNotices(zig) {
  const noble = dirname(createRequire(import.meta.url).resolve('@noble/hashes/sha2.js'))
  const wasi = `${zig}/lib/libc/wasi`
  const emmalloc = read(`${wasi}/emmalloc/emmalloc.c`)
  const notices = {
    '@noble/hashes (SHA-256)': read(`${noble}/LICENSE`),
    'Zig (compiler runtime and parts of the C library)': read(`${zig}/LICENSE`),
    'wasi-libc, used under the MIT License': `${read(`${wasi}/LICENSE`)}\n\n${read(`${wasi}/LICENSE-MIT`)}`,
    'emmalloc, in wasi-libc, used under the MIT License above': emmalloc.split('\n *\n')[0],
    'cloudlibc, in wasi-libc': read(`${wasi}/libc-bottom-half/cloudlibc/LICENSE`),
    'musl, in wasi-libc': read(`${zig}/lib/libc/musl/COPYRIGHT`),
    'Tables derived from the Unicode Character Database':
      'Copyright © Unicode, Inc. Used under the Unicode License: https://www.unicode.org/license.txt',
  }
  return Object.entries(notices)
    .map(([title, text]) => `${title}\n${'='.repeat(title.length)}\n\n${text}\n`)
    .join('\n\n')
}
