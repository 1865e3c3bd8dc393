// Ignored files, other than dependencies, that a project needs and that hold no secret.
import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import picomatch from 'picomatch'
import type { MissingItem, Readiness } from '#shared/worktree.ts'
import { type BytePath, displayPath, toBytePath } from '../../base/git/byte-path.ts'
import { folderKindOf, type Project } from '../ecosystems/projects.ts'
import { projectSettings, withoutSecrets } from '../ecosystems/user-settings.ts'
import { insideFolderOf, makeFolders } from '../worktrees/anchored.ts'
import { copyIgnored, exists, whichIgnored } from '../worktrees/ignored-files.ts'
import type { SetupStep } from '../worktrees/setup-step.ts'
import type { Worktree } from '../worktrees/worktree.ts'

const bare = (path: string) => path.replace(/\/$/, '')

export async function copyGenerated(
  worktree: Worktree,
  projects: Project[],
  ignored: string[],
  differing: () => Promise<Set<BytePath>>,
  step: SetupStep,
): Promise<Readiness> {
  const candidates = ignored.filter(
    (path) => !path.split('/').some(folderKindOf) && existsSync(dirname(join(worktree.path, path))),
  )
  const [wanted, outdated] = [new Set<string>(), new Set<string>()]
  for (const { folder, ecosystem } of projects) {
    const prefix = folder === '.' ? '' : `${folder}/`
    const own = candidates.filter((path) => path.startsWith(prefix))
    if (!own[0]) continue
    const select = (globs: string[] = []) =>
      globs[0] ? own.filter((path) => picomatch.isMatch(bare(path.slice(prefix.length)), globs)) : []
    for (const path of select(ecosystem.generated)) wanted.add(path)
    const built = select(ecosystem.built?.(join(worktree.repository.path, folder)))
    const differs = built[0] && [...(await differing())].some((path) => displayPath(path).startsWith(prefix))
    for (const path of built) (differs ? outdated : wanted).add(path)
  }
  if (wanted.size > 0) step.report('Copying what your checkout has built')
  const { done, missing } = await copyIgnored(worktree, [...wanted], { ...step, report() {} })
  const reason =
    'Your checkout built it from other code than this session has. Build it here, or copy it as it is.'
  const lacking = [...outdated].map(
    (path): MissingItem => ({ kind: 'ignored', subject: bare(path), reason, copyable: true }),
  )
  return {
    done: done[0] && wanted.size > 2 ? ['copied what your checkout has built'] : done,
    missing: [...missing, ...lacking.filter(({ subject }) => !existsSync(join(worktree.path, subject)))],
  }
}

/** Such as an ignored `.npmrc`, which names the project's registry beside its token. */
export async function copyToolSettings(worktree: Worktree): Promise<Readiness> {
  const checkout = worktree.repository.path
  const found = new Map(projectSettings(checkout).map((one) => [relative(checkout, one.path), one]))
  const ignored = await whichIgnored(worktree, [...found.keys()])
  const done: string[] = []
  for (const [name, settings] of found) {
    if (!ignored.has(name) || (await exists(join(worktree.path, name)))) continue
    await makeFolders(dirname(join(worktree.path, name)))
    await insideFolderOf(worktree.path, toBytePath(name), (file) =>
      writeFile(file, withoutSecrets(settings), { flag: 'wx' }),
    )
    done.push(`copied ${name}${settings.file.format === 'plain' ? '' : ' without its secrets'}`)
  }
  return { done, missing: [] }
}
