import type { Git } from './run.ts'

export async function readConfig(git: Git, key: string, type?: 'bool' | 'path'): Promise<string | undefined> {
  const result = await git(['config', ...(type ? [`--type=${type}`] : []), '--get', key], { okCodes: [1] })
  return result.exitCode === 0 ? result.text : undefined
}

/** Every matching key with its last value. A key written without a value means true. */
export async function readConfigMatching(git: Git, pattern: string): Promise<Record<string, string>> {
  const { stdout } = await git(['config', '-z', '--get-regexp', pattern], { okCodes: [1] })
  const entries = stdout.toString().split('\0').slice(0, -1)
  return Object.fromEntries(
    entries.map((entry) => {
      const [key, ...value] = entry.split('\n')
      return [key, value.length > 0 ? value.join('\n') : 'true']
    }),
  )
}
