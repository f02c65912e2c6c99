/** Why this Node cannot run Linework, if it cannot. The oldest Nodes run this file too, so it keeps to old syntax. */
export function nodeProblem(): string | undefined {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
  if (major >= 24 || (major === 22 && minor >= 19)) return undefined
  return `Linework needs Node 22.19 or later in the 22 line, or Node 24 or later. This is ${process.version}.`
}
