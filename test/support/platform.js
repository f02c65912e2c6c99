// What a test may need of its system. Each is false, or the reason to skip: `test(name, { skip: lacks.symlinks }, ...)`.
export const IS_WINDOWS = process.platform === 'win32'
/** scripts/wine.mjs says so. */
export const IS_WINE = Boolean(process.env.LINEWORK_TEST_WINE)

export const lacks = {
  git: IS_WINE && 'there is no Windows git under Wine',
  symlinks: IS_WINE && 'Wine 8 has no symlinks',
  modes: IS_WINDOWS && 'Windows has no mode but read-only',
  signals: IS_WINDOWS && 'on Windows a signal from another process cannot be caught',
  unixNames: IS_WINDOWS && 'Windows does not allow these names',
  unixPrograms: IS_WINDOWS && 'Windows has no sh, mkfifo, diff or patch',
  windows: !IS_WINDOWS && 'needs Windows, or `npm run test:wine`',
  wine: !IS_WINE && 'needs `npm run test:wine`',
}
