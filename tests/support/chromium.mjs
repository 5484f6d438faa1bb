// A real Chromium, and a server on loopback for the pages that tests show it.
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { delimiter, extname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { chromium } from 'playwright-core'

const ROOT = fileURLToPath(new URL('../..', import.meta.url))
const NAMES = ['chromium', 'chromium-browser', 'google-chrome']
const TYPES = { '.html': 'text/html', '.css': 'text/css' }

const executablePath =
  process.env.BASIS_CHROMIUM ||
  process.env.PATH.split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find(existsSync)

/** Why browser tests cannot run, or false. */
export const noChromium = !executablePath && 'no Chromium is on PATH, and BASIS_CHROMIUM is unset'

if (noChromium && process.env.CI === 'true') {
  throw new Error(`${noChromium}; under CI=true, browser tests may not be skipped`)
}

export function launchChromium() {
  return chromium.launch({ executablePath })
}

/** Serves the checkout, and any pages added to `pages`, with no isolation headers. */
export async function serveRepository() {
  const pages = new Map([['/', '<!doctype html>']])
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, 'http://localhost').pathname
    try {
      const body = pages.get(path) ?? (await readFile(join(ROOT, path)))
      const type = TYPES[extname(path) || '.html'] ?? 'text/javascript'
      response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body)
    } catch {
      response.writeHead(404).end()
    }
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { origin: `http://127.0.0.1:${server.address().port}`, pages, close: () => server.close() }
}
