// The declarations, as a user's compiler sees them in the installed package.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import { cpSync, readFileSync } from 'node:fs'
import { test } from 'node:test'
import { describeEngine } from '../scripts/describe.mjs'
import { readHeader } from '../scripts/header.mjs'
import { PACKAGE, Project, ROOT } from './support/project.mjs'

const project = new Project()

function compile(files, module = 'nodenext') {
  const compilerOptions = {
    module,
    strict: true,
    exactOptionalPropertyTypes: true,
    noEmit: true,
    lib: ['es2022'],
    types: [],
  }
  project.write('tsconfig.json', JSON.stringify({ compilerOptions, files }))
  const { status, stdout } = spawnSync(`${ROOT}/node_modules/.bin/tsc`, {
    cwd: project.folder,
    encoding: 'utf8',
  })
  return { status, stdout }
}

const COLUMN = 'string | number'
// The engine's table says of these only that they are a list or a text.
const OF_COLUMNS = {
  categorical: `readonly (${COLUMN})[]`,
  text: `readonly (${COLUMN})[]`,
  monotonic: 'Record<string, 1 | -1>',
  time: `${COLUMN} | false`,
  exposure: COLUMN,
}

/** A program that compiles only if the declared settings are exactly those of these rules. */
function sameSettings(kind, rules) {
  const typeOf = ({ name, type, choices, auto, nullable }) =>
    [
      ...(choices?.map((choice) => `'${choice}'`) ?? []),
      ...(type === 'choice' ? [] : [OF_COLUMNS[name] ?? 'number']),
      ...(auto ? ["'auto'"] : []),
      ...(nullable ? ['null'] : []),
      // The engine's table does not list the mapping, which it takes as pairs.
      ...(name === 'classWeight' ? ['Record<string, number>'] : []),
    ].join(' | ')
  const Kind = kind[0].toUpperCase() + kind.slice(1)
  return `import type { ${Kind}Settings as Declared } from '@wlearn/basis'
    type Engine = { ${rules.map((rule) => `${rule.name}: ${typeOf(rule)}`).join('; ')} }
    export const fromEngine = (settings: Engine): Declared => settings
    export const toEngine = (settings: Declared): Engine => settings`
}

test('consumers compile, with neither DOM nor Node types', () => {
  cpSync(`${PACKAGE}/tests/consumer`, project.folder, { recursive: true })
  const modules = ['uses.mts', 'symbolic.mts', 'owner.mts']
  assert.deepEqual(compile([...modules, 'requires.cts']), { status: 0, stdout: '' })
  assert.deepEqual(compile(modules, 'preserve'), { status: 0, stdout: '' })
})

test("the settings' types are in step with the engine's table", () => {
  const { constants } = readHeader(`${PACKAGE}/csrc/include/basis.h`)
  const { kinds } = describeEngine(readFileSync(`${PACKAGE}/build/basis.wasm`), constants)
  const files = Object.entries(kinds).map(([kind, { params }]) => {
    project.write(`${kind}.mts`, sameSettings(kind, params))
    return `${kind}.mts`
  })
  assert.deepEqual(compile(files), { status: 0, stdout: '' })

  const [method, ...others] = kinds.regressor.params
  const widened = { ...method, choices: [...method.choices, 'spline'] }
  project.write('drifted.mts', sameSettings('regressor', [widened, ...others]))
  assert.match(compile(['drifted.mts']).stdout, /spline/)
})

test("the symbolic settings' names and choices are in step with the engine's table", () => {
  const { constants } = readHeader(`${PACKAGE}/csrc/include/basis.h`)
  const wasm = readFileSync(`${PACKAGE}/build/sym.wasm`)
  const { kinds } = describeEngine(wasm, constants, 'basis_sym_kind_describe')
  const samples = ({ type, strategies }) =>
    Object.values(strategies).flatMap(
      (rule) => rule.choices ?? { integer: [1], real: [0.5], boolean: [true], list: [[]] }[type],
    )
  const files = Object.entries(kinds).map(([kind, { params }]) => {
    const given = params.flatMap((rule) => samples(rule).map((value) => ({ [rule.name]: value })))
    project.write(
      `${kind}.mts`,
      `import type { ${kind[0].toUpperCase()}${kind.slice(1)}Settings as Declared } from '@wlearn/basis/sym'
      export const names: Record<keyof Declared, 0> = { ${params.map(({ name }) => `${name}: 0`)} }
      export const values: Partial<Declared>[] = ${JSON.stringify(given)}`,
    )
    return `${kind}.mts`
  })
  assert.deepEqual(compile(files), { status: 0, stdout: '' })
})
