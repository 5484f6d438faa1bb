// An empty project outside the checkout, with the packed package installed as a user would have it.
import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { after } from 'node:test'
import { fileURLToPath } from 'node:url'

export const PACKAGE = fileURLToPath(new URL('../..', import.meta.url))
export const ROOT = join(PACKAGE, '../..')
export const CORE = resolve(process.env.WLEARN_CORE || join(PACKAGE, 'tests/support/core-double'))

export class Project {
  folder = mkdtempSync(join(tmpdir(), 'basis-'))

  constructor() {
    after(() => rmSync(this.folder, { recursive: true }))
    const npm = (...args) =>
      execFileSync('npm', [...args, '--silent'], { cwd: this.folder, encoding: 'utf8' })
    this.write('package.json', '{}')
    npm(
      'install',
      '--offline',
      '--no-audit',
      `./${npm('pack', '--ignore-scripts', PACKAGE).trim()}`,
    )
  }

  withCore() {
    symlinkSync(CORE, this.path('node_modules/@wlearn/core'))
    return this
  }

  path(name) {
    return join(this.folder, name)
  }

  read(name) {
    return readFileSync(this.path(name), 'utf8')
  }

  write(name, text) {
    mkdirSync(dirname(this.path(name)), { recursive: true })
    writeFileSync(this.path(name), text)
  }

  /** Runs a program with nothing on PATH, so with no compiler. */
  run(name, text) {
    if (text !== undefined) this.write(name, text)
    return spawnSync(process.execPath, [name], { cwd: this.folder, env: {}, encoding: 'utf8' })
  }

  output(name, text) {
    const { status, stdout, stderr } = this.run(name, text)
    if (status !== 0) throw new Error(`${name} failed:\n${stderr}`)
    return stdout.trim()
  }
}
