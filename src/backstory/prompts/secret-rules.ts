import { lintSource } from '@secretlint/core'
import { secretLintProfiler } from '@secretlint/profiler'
import { rules } from '@secretlint/secretlint-rule-preset-recommend'

// It would keep a mark for every rule of every scan, for as long as the process lives.
secretLintProfiler.setEnabled(false)

/** The filter is left out: with it, a pasted `secretlint-disable` comment would let secrets through. */
const scanners = rules
  .filter(({ meta }) => !meta.id.endsWith('filter-comments'))
  .map((rule) => ({ id: rule.meta.id, rule, options: { enableIDScanRule: true } }))

/** Each span runs to the end of its word, because some rules report a span that stops short. */
export async function findSecrets(text: string): Promise<[from: number, to: number][]> {
  const { messages } = await lintSource({
    source: { content: text, filePath: 'prompt.txt', ext: '.txt', contentType: 'text' },
    options: {
      config: { rules: scanners } as Parameters<typeof lintSource>[0]['options']['config'],
      noPhysicFilePath: true,
    },
  })
  return messages.map(({ range: [from, to] }) => [
    from,
    to + /^\S*/.exec(text.slice(to))![0].length,
  ])
}
