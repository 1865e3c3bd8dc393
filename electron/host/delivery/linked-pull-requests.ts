import { CoppiceError, messageOf } from '#shared/problem.ts'
import { withParts } from '#shared/session.ts'
import { checkoutGit } from '../workspace/worktrees/repositories.ts'
import type { DraftContext } from './drafts.ts'
import { findRoute } from './route.ts'

const MARK = '<!-- coppice: related -->'

/** Has each of a session's pull requests, one in each repository, name the others. What has been edited on the forge stays. */
export async function linkPullRequests(
  { log, repositories, forges }: DraftContext,
  id: string,
): Promise<void> {
  const opened = withParts(log, log.get(id)).flatMap(({ workspace }) =>
    workspace.pullRequest
      ? { workspace, ...workspace.pullRequest, repository: repositories.get(workspace.repositoryId) }
      : [],
  )
  for (const one of opened[1] ? opened : []) {
    const git = checkoutGit(one.repository)
    const links = opened.flatMap((other) => (other === one ? [] : `- ${other.url}`))
    const section = [MARK, 'This goes together with:', '', ...links, MARK].join('\n')
    try {
      const { forge } = await forges.signIn(
        (await findRoute(forges, git, one.workspace, one.remote)).target,
        git,
      )
      const { title, body, base, head, draft, state } = await forge.pullRequest(one.number)
      if (state !== 'open' || body.includes(section)) continue
      const rest = body.replace(new RegExp(`\\s*${MARK}[^]*?${MARK}`, 'g'), '')
      await forge.updatePullRequest(one.number, {
        title,
        base,
        head,
        draft,
        body: `${rest}\n\n${section}`.trim(),
      })
    } catch (error) {
      throw new CoppiceError(
        'link-failed',
        `The work was sent, but ${one.url} could not be linked to the others. ${messageOf(error)} Send it again to finish.`,
      )
    }
  }
}
