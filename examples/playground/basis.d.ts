// The global that dist/basis.js defines.
declare const basis: typeof import('../../packages/basis-js/src/index.js')
