// The source folders import one way.
import assert from 'node:assert/strict'
import { readdirSync, readFileSync } from 'node:fs'
import { test } from 'node:test'

const SOURCES = new URL('../src/', import.meta.url)
const LAYER = { base: 0, inputs: 1, wasm: 2, wlrn: 2, wlearn: 3, basis: 4, sym: 4, score: 5 }

test('a folder imports only from lower layers', () => {
  const files = readdirSync(SOURCES, { recursive: true }).filter((file) => file.includes('/'))
  const imports = files.flatMap((file) => {
    const found = readFileSync(new URL(file, SOURCES), 'utf8').matchAll(/from '\.\.\/(\w+)/g)
    return Array.from(found, ([, folder]) => [file, folder])
  })
  assert.ok(imports.length > 0)
  const upward = imports.filter(([file, folder]) => !(LAYER[folder] < LAYER[file.split('/')[0]]))
  assert.deepEqual(upward, [])
})
