// What a test may need of its system. Each is false, or the reason to skip: `test(name, { skip: lacks.symlinks }, ...)`.
const IS_WINDOWS = process.platform === 'win32'
/** scripts/wine.mjs says so. */
export const IS_WINE = Boolean(process.env.LINEWORK_TEST_WINE)

export const lacks = {
  modes: IS_WINDOWS && 'Windows has no mode but read-only',
  signals: IS_WINDOWS && 'on Windows a signal from another process cannot be caught',
  specialFiles: IS_WINDOWS && 'Windows has no FIFOs and no /dev',
  unixNames: IS_WINDOWS && 'Windows does not allow these names',
  replacingOpenFiles: IS_WINDOWS && 'Windows cannot replace or delete an open file',
  windows: !IS_WINDOWS && 'needs Windows, or `npm run test:wine`',
  wine: !IS_WINE && 'needs `npm run test:wine`',
}

/** For the result of `spawnSync`. Windows has no signals: there a killed process exits with 1. */
export const wasKilled = ({ signal, status }) => (IS_WINDOWS ? status === 1 : signal === 'SIGKILL')
