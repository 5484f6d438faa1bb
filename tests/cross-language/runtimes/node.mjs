// The Node runtime: the package as `import` finds it.
import { createInterface } from 'node:readline'
import * as basis from '@wlearn/basis'
import * as sym from '@wlearn/basis/sym'
import { answer } from './adapter.mjs'

console.log(JSON.stringify({ version: `Node ${process.versions.node}` }))
for await (const line of createInterface(process.stdin))
  console.log(await answer({ basis, sym }, line))
