/** The tests that need neither dsh, a browser, a terminal nor a real language server. They are the ones run on Windows and macOS. */
export const QUICK_TESTS = [
  'test/{files,history,system,windows}/*.test.js',
  'test/cli/{commands,grep,history}.test.js',
  'test/edit/{bytes,files}.test.js',
  'test/observe/evidence.test.js',
  'test/patch/{cli,files,parse,real-world,tools,undo-file}.test.js',
  'test/search/{grep,misses}.test.js',
  'test/store/projects.test.js',
]
