// The global that dist/basis.js defines.
declare const basis: typeof import('@wlearn/basis')
