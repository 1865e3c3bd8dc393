import { extname } from 'node:path'

export interface FoundSecret {
  /** Such as `github` or `privatekey`. */
  kind: string
  start: number
  end: number
}

const PREFIX = '@secretlint/secretlint-rule-'

async function loadScanner() {
  const [{ lintSource }, { rules }, { secretLintProfiler }] = await Promise.all([
    import('@secretlint/core'),
    import('@secretlint/secretlint-rule-preset-recommend'),
    import('@secretlint/profiler'),
  ])
  // It would keep a record of every scan for as long as the host runs.
  secretLintProfiler.setEnabled(false)
  // An agent could write the comment that turns the scan off.
  const scanning = rules.filter(({ meta }) => meta.id !== `${PREFIX}filter-comments`)
  return { lintSource, config: { rules: scanning.map((rule) => ({ id: rule.meta.id, rule })) } }
}

let scanner: ReturnType<typeof loadScanner> | undefined

/** Keys and tokens, by their shape. `name` is the file's, which some rules go by. */
export async function findSecrets(text: string, name: string): Promise<FoundSecret[]> {
  scanner ??= loadScanner()
  const { lintSource, config } = await scanner
  // For this ending, a rule opens the file by its name.
  const filePath = name.replace(/\.p12$/, '')
  const { messages } = await lintSource({
    source: { content: text, filePath, ext: extname(filePath), contentType: 'text' },
    options: { config, noPhysicFilePath: true },
  })
  return messages.map(({ ruleId, range: [start, end] }) => ({
    kind: ruleId.slice(PREFIX.length),
    start,
    end,
  }))
}
