// Compiles the engine with the Zig of the PyPI package ziglang. Zig caches each object by the
// content of its source, headers and flags, so only what has changed is compiled again.
import { execFile } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { promisify } from 'node:util'

const run = promisify(execFile)

export const MAX_MEMORY_BYTES = 2 ** 30

const TARGET = [
  '--target=wasm32-wasi',
  '-mcpu=mvp+bulk_memory+sign_ext+nontrapping_fptoint+mutable_globals+simd128',
]
const COMPILE = ['-std=c11', '-g0', '-DNDEBUG', '-ffp-contract=off', '-Icsrc/include', '-Icsrc/src']
const WARNINGS = ['-Wall', '-Wextra', '-Werror']
const LINK = [
  '-O2',
  '-s',
  '-mexec-model=reactor',
  `-Wl,--max-memory=${MAX_MEMORY_BYTES}`,
  `-Wl,-z,stack-size=${2 ** 20}`,
]
// Where a profile finds the time of a fit. Every other source is compiled for size.
const HOT = [
  'kernels/',
  'linalg/',
  'maps/',
  'solvers/',
  'tuning/candidate.c',
  'tuning/neighbours.c',
  'learners/boosting/boosting.c',
  'learners/boosting/grid_search.c',
  'learners/boosting/tree_search.c',
  'learners/effects/additive.c',
  'learners/effects/design.c',
  'learners/network/training.c',
  'members/cell_sums.c',
  'members/tree_member.c',
  'validation/fold_ridge.c',
  'symbolic/family_search/grow.c',
  'symbolic/family_search/least_squares.c',
  'symbolic/family_search/readout.c',
  'symbolic/model/family.c',
  'symbolic/tree_search/constants.c',
  'symbolic/tree_search/evaluate.c',
  'symbolic/tree_search/periodogram.c',
]
// Not compiling these a second time only shortens the build.
const NEVER_SCORES = /^(symbolic|learners|training|forecast|words|api\/(sym|verify))/
// Strength reduction turns constant offsets into additions, which cost the inner loops about 8%.
const FOR_SPEED = ['-O3', '-mllvm', '-disable-lsr']
// Zig treats -Oz as -Os, so that goes to Clang directly.
const FOR_SIZE = ['-Os', '-Xclang', '-Oz']

/** @param {string} source */
function optimisationOf(source) {
  if (!HOT.some((path) => source.startsWith(path))) return FOR_SIZE
  // Unrolling other loops than the kernels' would add to the download, and not to the speed.
  return source.startsWith('kernels/') ? FOR_SPEED : [...FOR_SPEED, '-O2', '-fno-unroll-loops']
}

/** The folder of the ziglang package that `python3` imports. */
export async function findZig() {
  const { stdout } = await run('python3', ['-c', 'import ziglang; print(*ziglang.__path__)'])
  return stdout.trim()
}

/** @type {(zig: string, ...args: string[]) => Promise<unknown>} */
const cc = (zig, ...args) => run(`${zig}/zig`, ['cc', ...TARGET, ...args])

/**
 * Compiles sources into a folder of build/, and returns the paths of the objects.
 * @param {string} zig
 * @param {string[]} sources
 * @param {string} folder
 * @param {(source: string) => string[]} flagsOf
 */
async function compile(zig, sources, folder, flagsOf) {
  /** @param {string} source */
  const objectOf = (source) => `build/${folder}/${source.replaceAll('/', '-')}.o`

  mkdirSync(`build/${folder}`, { recursive: true })
  const queue = sources.values()
  const compileQueued = async () => {
    for (const source of queue) {
      await cc(
        zig,
        ...COMPILE,
        ...flagsOf(source),
        '-c',
        `csrc/src/${source}`,
        '-o',
        objectOf(source),
      )
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, compileQueued))
  return sources.map(objectOf)
}

function listSources() {
  const files = readdirSync('csrc/src', { recursive: true, encoding: 'utf8' })
  return files.filter((file) => file.endsWith('.c')).sort()
}

/**
 * Compiles every source, and returns the paths of the objects.
 * @param {string} zig the result of findZig
 */
export function compileEngine(zig) {
  const sources = listSources()
  const moved = HOT.find((path) => !sources.some((source) => source.startsWith(path)))
  if (moved) throw new Error(`no source is at ${moved}; update HOT in scripts/wasm.mjs`)
  return compile(zig, sources, 'objects', (source) => [...WARNINGS, ...optimisationOf(source)])
}

/**
 * The objects for the module that only scores. All but its kernels are optimised for size.
 * @param {string} zig the result of findZig
 */
export function compileScoring(zig) {
  const sources = listSources().filter((source) => !NEVER_SCORES.test(source))
  return compile(zig, sources, 'scoring', (source) => [
    '-DBASIS_SCORING_ONLY',
    ...(source.startsWith('kernels/isa/') ? [...FOR_SPEED, '-O2', '-fno-unroll-loops'] : FOR_SIZE),
  ])
}

/**
 * The objects for the symbolic module, whose tables have only the kernels that formulas call.
 * @param {string} zig the result of findZig
 * @param {string[]} objects the result of compileEngine
 */
export async function withFormulaKernels(zig, objects) {
  const flags = [...COMPILE, ...FOR_SPEED, '-DBASIS_FORMULAS_ONLY']
  const own = []
  for (const object of objects) {
    const table = object.match(/kernels-isa-(simd128_f\d+\.c)\.o$/)?.[1]
    const path = table ? `build/objects/formulas-${table}.o` : object
    if (table) await cc(zig, ...flags, '-c', `csrc/src/kernels/isa/${table}`, '-o', path)
    own.push(path)
  }
  return own
}

/**
 * Links build/NAME.wasm, which holds only what its exports reach.
 * @param {string} zig the result of findZig
 * @param {string[]} objects the result of compileEngine
 * @param {string} name
 * @param {string[]} functions the names to export
 */
export async function linkModule(zig, objects, name, functions) {
  const exported = functions.map((each) => `-Wl,--export=${each}`)
  await cc(zig, ...LINK, ...exported, ...objects, '-o', `build/${name}.wasm`)
  return readFileSync(`build/${name}.wasm`)
}

/**
 * Appends an empty custom section, by whose name a bundle knows its own module once compiled.
 * @param {Buffer} wasm
 * @param {string} file a short name, since the section's length must fit in one byte
 */
export function markModule(wasm, file) {
  const mark = `${file} ${createHash('sha256').update(wasm).digest('hex').slice(0, 16)}`
  const section = [Uint8Array.of(0, mark.length + 1, mark.length), Buffer.from(mark)]
  return { mark, marked: Buffer.concat([wasm, ...section]) }
}
