// Timing side by side, and printing the figures as Markdown.

export function median(values) {
  const sorted = values.toSorted((left, right) => left - right)
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2
}

export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length)
}

/**
 * Times the contenders in turn, round after round, so that the machine's drift falls on all alike. Returns each one's median.
 * A contender is `(round) => work`: it prepares without being timed, and returns the function to time.
 */
export async function sideBySide(contenders, { rounds = 15, warmUps = 2 } = {}) {
  const names = Object.keys(contenders)
  const times = Object.fromEntries(names.map((name) => [name, []]))
  for (let round = 0; round < warmUps + rounds; round++) {
    for (const name of round % 2 ? names.toReversed() : names) {
      const work = await contenders[name](round)
      const start = performance.now()
      await work()
      if (round >= warmUps) times[name].push(performance.now() - start)
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(times[name])]))
}

export function printTable(title, header, rows) {
  const cell = (value) =>
    typeof value === 'number' ? value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2) : value
  console.log(`\n${title}\n`)
  for (const row of [header, header.map(() => '---'), ...rows])
    console.log(`| ${row.map(cell).join(' | ')} |`)
}
