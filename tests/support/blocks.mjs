// The examples in a page of the manual.
import { readFileSync } from 'node:fs'

export function codeBlocks(page, language) {
  const text = readFileSync(new URL(`../../${page}`, import.meta.url), 'utf8')
  const fence = new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, 'gms')
  const blocks = Array.from(text.matchAll(fence), ([, code]) => code)
  if (blocks.length === 0) throw new Error(`${page} has no ${language} example`)
  return blocks
}
