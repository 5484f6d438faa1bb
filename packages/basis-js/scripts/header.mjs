// What the build takes from the headers, so that no export or constant is typed twice.
import { readFileSync } from 'node:fs'

/** @param {string} path */
export function readHeader(path) {
  const code = readFileSync(path, 'utf8').replace(/\/\*.*?\*\//gs, '')
  const functions = code.matchAll(/^BASIS_API [^(]*\b(basis_\w+)\(/gm)
  const constants = code.matchAll(/\b(BASIS_\w+) = (\d+)/g)
  return {
    functions: Array.from(functions, ([, name]) => name),
    constants: Object.fromEntries(Array.from(constants, ([, name, value]) => [name, value])),
  }
}
