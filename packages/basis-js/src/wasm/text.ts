// The engine's UTF-8. TextEncoder would end a C string at U+0000, and replace a lone surrogate.

/** Room for the text and the NUL that ends it. */
export function textBytes(text: string): number {
  return 3 * text.length + 1
}

/** Returns the position after the NUL. */
export function writeText(bytes: Uint8Array, start: number, text: string): number {
  let at = start
  for (let index = 0; index < text.length; index++) {
    const point = text.codePointAt(index) as number
    if (point > 0 && point < 0x80) {
      bytes[at++] = point
      continue
    }
    let rest = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3
    if (rest === 3) index++
    bytes[at++] = (0xff80 >> rest) | (point >> (6 * rest))
    while (rest-- > 0) bytes[at++] = 0x80 | ((point >> (6 * rest)) & 0x3f)
  }
  bytes[at] = 0
  return at + 1
}
