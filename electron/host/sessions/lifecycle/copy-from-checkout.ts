import { CoppiceError } from '#shared/problem.ts'
import type { Session } from '#shared/session.ts'
import { setWorktreeSettings, worktreeSettings } from '../../base/settings/worktree-settings.ts'
import type { Records } from '../../workspace/checkpoints/checkpoints.ts'
import type { Workspaces } from '../../workspace/checkpoints/workspaces.ts'
import { asPattern, copyIgnored, ignoredInCheckout } from '../../workspace/worktrees/ignored-files.ts'

/** Copies an ignored file or folder from the checkout. With `always`, later worktrees get it too. */
export async function copyFromCheckout(
  { log, settings, workspaces }: Records & { workspaces: Workspaces },
  idOrPrefix: string,
  path: string,
  always = false,
): Promise<Session> {
  const { worktree, sessionId: id, folders } = await workspaces.open(idOrPrefix)
  const found = (await ignoredInCheckout(worktree)).find(
    (ignored) => ignored === path || ignored === `${path}/`,
  )
  if (!found) throw new CoppiceError('not-ignored', `Your checkout has no ignored file or folder ${path}.`)
  const { done, missing } = await copyIgnored(worktree, [found], {
    signal: new AbortController().signal,
    staging: folders.state,
    report() {},
    output() {},
  })
  if (missing[0])
    throw new CoppiceError('copy-failed', `${path} was not copied. ${missing[0].reason}`, missing[0].detail)
  const { includeFiles } = worktreeSettings(settings, worktree.repository)
  if (always)
    setWorktreeSettings(settings, worktree.repository, {
      includeFiles: [...new Set([...includeFiles, asPattern(path)])],
    })
  const { readiness } = log.get(id).workspace
  if (!readiness) return log.get(id)
  return log.append(
    id,
    {
      type: 'worktree.prepared',
      readiness: {
        ...readiness,
        done: [...readiness.done, ...done],
        missing: readiness.missing.filter(({ subject }) => subject !== path),
      },
    },
    {
      type: 'agent.noted',
      note: { key: `copied ${path}`, text: `The user has copied ${path} into the worktree.` },
    },
  )
}
