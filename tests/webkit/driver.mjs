// WebKitGTK's own browser, through the WebDriver protocol. It needs a display.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { createServer } from 'node:net'
import { setTimeout } from 'node:timers/promises'

const ELEMENT = 'element-6066-11e4-a52e-4f735466cecf'

/** The first truthy result of `attempt`, which may fail until then. */
export async function eventually(attempt) {
  for (let left = 600; ; left--) {
    try {
      const found = await attempt()
      if (found) return found
      throw new Error(`${attempt} stayed ${JSON.stringify(found)}`)
    } catch (error) {
      if (!left) throw error
    }
    await setTimeout(100)
  }
}

async function freePort() {
  const server = createServer()
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const { port } = server.address()
  await once(server.close(), 'close')
  return port
}

export async function launchWebKit() {
  const port = await freePort()
  const driver = spawn('WebKitWebDriver', ['--host=127.0.0.1', `--port=${port}`], {
    stdio: 'ignore',
  })
  process.on('exit', () => driver.kill())
  await once(driver, 'spawn')

  async function send(method, path, body) {
    const url = `http://127.0.0.1:${port}${path}`
    const response = await fetch(url, { method, body: JSON.stringify(body) })
    const { value } = await response.json()
    if (!response.ok) throw new Error(`${path}: ${value.error}: ${value.message}`)
    return value
  }

  await eventually(() => send('GET', '/status'))
  const { sessionId, capabilities } = await send('POST', '/session', { capabilities: {} })
  const post = (path, body) => send('POST', `/session/${sessionId}/${path}`, body)
  const find = (value) => post('element', { using: 'css selector', value })
  return {
    version: capabilities.browserVersion,
    goto: (url) => post('url', { url }),
    /** The value of an expression, once any promise is settled. */
    evaluate: (expression) => post('execute/sync', { script: `return ${expression}`, args: [] }),
    click: async (selector) => post(`element/${(await find(selector))[ELEMENT]}/click`, {}),
    /** Drags the mouse between two offsets from an element's centre. */
    async drag(selector, from, to) {
      const origin = await find(selector)
      const moveTo = ([x, y]) => ({ type: 'pointerMove', origin, x, y })
      const button = (type) => ({ type, button: 0 })
      const actions = [moveTo(from), button('pointerDown'), moveTo(to), button('pointerUp')]
      await post('actions', { actions: [{ type: 'pointer', id: 'mouse', actions }] })
    },
    async close() {
      await send('DELETE', `/session/${sessionId}`)
      driver.kill()
    },
  }
}
