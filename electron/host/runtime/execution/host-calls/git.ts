// Git in the sandbox has no logins and no keys, so the host fetches and runs filters for it.

import { execFile } from 'node:child_process'
import { isAbsolute } from 'node:path'
import { promisify } from 'node:util'
import type { SimpleGit } from 'simple-git'
import { shellLine } from '#shared/words.ts'
import { readConfigMatching } from '../../../base/git/config.ts'
import { type PorcelainOptions, porcelain } from '../../../base/git/porcelain.ts'
import { FETCH_ONLY, NO_PROMPTS } from '../../../base/git/run.ts'
import { withoutLogins } from '../../../workspace/ecosystems/redact.ts'
import { fetchLeftOut, promisorsIn } from '../../../workspace/worktrees/partial-clone.ts'
import { checkoutGit } from '../../../workspace/worktrees/repositories.ts'
import type { Worktree } from '../../../workspace/worktrees/worktree.ts'
import type { HostCall } from './call.ts'

type Config = Record<string, string>
type CallOf<Kind> = HostCall & { kind: Kind }

const TIMEOUT_MS = 5 * 60_000

/** The user's settings that the rest of this file goes by. */
export const readUsersConfig = ({ repository }: Worktree) =>
  readConfigMatching(
    checkoutGit(repository),
    '^(user\\.(name|email)|init\\.defaultbranch|(remote|filter)\\..*|extensions\\.partialclone)$',
  )

const namesIn = (config: Config, section: string, key: string) =>
  Object.keys(config).flatMap((full) => new RegExp(`^${section}\\.(.+)\\.${key}$`).exec(full)?.[1] ?? [])

const isPromisor = (config: Config, remote: string) => promisorsIn(config).includes(remote)

function toConfigFile(entries: [key: string, value: string | undefined][]): string {
  const quoted = (text: string) => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
  return entries
    .map(([key, value]) => {
      const [, section, inner, name] = /^(\w+)\.(?:(.*)\.)?(\w+)$/.exec(key) ?? []
      return value === undefined
        ? ''
        : `[${section}${inner ? ` ${quoted(inner)}` : ''}]\n\t${name} = ${quoted(value)}\n`
    })
    .join('')
}

/** For the other repositories that a project's tests may make. */
export const identityConfig = (config: Config) =>
  toConfigFile(['user.name', 'user.email', 'init.defaultbranch'].map((key) => [key, config[key]]))

/** Leads the session's remotes and filters to the host. A filter that keeps a process, as Git LFS does, stays in the sandbox. */
export function callingConfig(config: Config, client: string): string {
  const remotes = namesIn(config, 'remote', 'url').flatMap((name): [string, string | undefined][] => [
    [`remote.${name}.url`, withoutLogins(config[`remote.${name}.url`] ?? '')],
    [`remote.${name}.vcs`, 'coppice'],
    [`remote.${name}.fetch`, `+refs/heads/*:refs/remotes/${name}/*`],
    [`remote.${name}.promisor`, isPromisor(config, name) ? 'true' : undefined],
  ])
  const filters = ['clean', 'smudge'].flatMap((kind) =>
    namesIn(config, 'filter', kind)
      .filter((name) => name !== 'lfs' && !config[`filter.${name}.process`])
      .map((name): [string, string] => [
        `filter.${name}.${kind}`,
        `${shellLine([client, kind, name]).replaceAll('%', '%%')} %f`,
      ]),
  )
  // Git would ask the checkout's hidden git directory for its refs, which are copied here in any case.
  return toConfigFile([...remotes, ...filters, ['core.alternateRefsCommand', 'true']])
}

async function reach(worktree: Worktree, remote: string) {
  const config = await readUsersConfig(worktree)
  if (!config[`remote.${remote}.url`]) throw new Error(`Your checkout has no remote ${remote}.`)
  const git = checkoutGit(worktree.repository)
  const ask = <Result>(work: (client: SimpleGit) => Promise<Result>, options?: PorcelainOptions) =>
    porcelain(git, { ...options, env: NO_PROMPTS, signal: AbortSignal.timeout(TIMEOUT_MS) }, work)
  return { config, ask }
}

export async function listRemote(worktree: Worktree, { remote }: CallOf<'list'>): Promise<Buffer> {
  const { config, ask } = await reach(worktree, remote)
  // The user's own mapping could lead onto their branches, as in a mirror. And it may take only one branch.
  const mapping = config[`remote.${remote}.fetch`] ?? ''
  const isTracking = mapping.includes(`:refs/remotes/${remote}/`)
  const [text] = await Promise.all([
    ask((client) => client.listRemote(['--', remote])),
    // It fails when two sessions fetch at once, and the objects are asked for next in any case.
    isTracking &&
      ask((client) => client.fetch([...FETCH_ONLY, '--refmap=', '--', remote, mapping])).catch(() => {}),
  ])
  const refs = text.split('\n').flatMap((line) => (line ? `${line.replace('\t', ' ')}\n` : []))
  return Buffer.from(`:object-format ${refs[0]?.indexOf(' ') === 64 ? 'sha256' : 'sha1'}\n${refs.join('')}`)
}

export async function fetchObjects(
  worktree: Worktree,
  { remote, objects, lazily }: CallOf<'fetch'>,
): Promise<void> {
  const { config, ask } = await reach(worktree, remote)
  if (lazily && isPromisor(config, remote)) return fetchLeftOut(worktree.repository, remote, objects)
  await ask((client) => client.fetch([...FETCH_ONLY, '--stdin', '--', remote]), {
    input: `${objects.join('\n')}\n`,
  })
}

/** In the user's checkout, as for a checkpoint, so that a script that it names is theirs. */
export async function runFilter(
  worktree: Worktree,
  { kind, filter, path, input }: CallOf<'clean' | 'smudge'>,
): Promise<Buffer> {
  const command = (await readUsersConfig(worktree))[`filter.${filter}.${kind}`]
  if (!command || filter === 'lfs') throw new Error(`Your checkout has no filter ${filter}.`)
  // A filter that opens the file by name would find the checkout's, which the sandbox hides.
  if (isAbsolute(path) || path.split('/').includes('..')) throw new Error(`${path} is not in the worktree.`)
  const attribute = await worktree.git(['check-attr', '-z', 'filter', '--', path])
  if (attribute.text.split('\0')[2] !== filter) throw new Error(`${path} does not use the filter ${filter}.`)
  const line = command.replace(/%([f%])/g, (_, letter) =>
    letter === 'f' ? shellLine([path.replace(/^-/, './-')]) : '%',
  )
  const running = promisify(execFile)('sh', ['-c', line], {
    cwd: worktree.repository.path,
    encoding: 'buffer',
    maxBuffer: Number.POSITIVE_INFINITY,
    timeout: TIMEOUT_MS,
  })
  running.child.stdin?.on('error', () => {}).end(Buffer.from(input, 'base64'))
  return (await running).stdout
}
