// The first draft of a commit message and a pull request, from what the repository shows of its conventions.

import type { CheckStanding } from '#shared/checks.ts'
import { decodeText } from '../base/git/lines.ts'
import type { Git } from '../base/git/run.ts'
import { isRegularFile, listEntries, readBlob } from '../base/git/trees.ts'

export interface CommitConventions {
  /** Of recent commits, newest first. */
  subjects: string[]
  template?: string
}

const TEMPLATE =
  /^((\.(github|gitea|forgejo|azuredevops)\/|docs\/)?pull_request_template(\.md|\.txt|\/[^/]+\.md)?|\.gitlab\/merge_request_templates\/default\.md)$/i
const CONVENTIONAL = /^\w+(\([^)]*\))?!?: /

/** From the base commit, so that no agent has had a say in them. */
export async function readConventions(git: Git, commit: string): Promise<CommitConventions> {
  const { text } = await git([
    'rev-list',
    '--no-merges',
    '--max-count=20',
    '--no-commit-header',
    '--format=%s',
    commit,
    '--',
  ])
  const [entry] = (await listEntries(git, commit))
    .filter((one) => isRegularFile(one) && TEMPLATE.test(one.path))
    .sort(
      (a, b) =>
        a.path.split('/').length - b.path.split('/').length ||
        Number(b.path[0] === '.') - Number(a.path[0] === '.'),
    )
  const template = entry && decodeText(await readBlob(git, entry.oid))
  return { subjects: text.split('\n').filter(Boolean), template: template?.trim() || undefined }
}

const TYPES: [string, RegExp][] = [
  ['fix', /^(fix|fix|repair|correct|resolve)|\b(bug|crash|flaky)\b/i],
  ['docs', /^document|\b(docs|readme)\b/i],
  ['test', /^(test|(add|write) .*\btests?\b)/i],
  ['refactor', /^(refactor|rename|move|split|extract|simplify)/i],
  ['chore', /^(bump|upgrade|update dep|remove unused)/i],
]

export function inCommitStyle(title: string, subjects: string[]): string {
  const mostly = (pattern: RegExp, some = subjects) =>
    some.length > 1 && some.filter((one) => pattern.test(one)).length > some.length / 2
  if (CONVENTIONAL.test(title)) return title
  const lowers = mostly(
    /^\p{Ll}/u,
    subjects.map((subject) => subject.replace(CONVENTIONAL, '')),
  )
  // A name such as `API` or `useState` keeps its case.
  const subject = lowers ? title.replace(/^\p{Lu}(?=\p{Ll}*\b)/u, (first) => first.toLowerCase()) : title
  return mostly(CONVENTIONAL)
    ? `${TYPES.find(([, pattern]) => pattern.test(title))?.[0] ?? 'feat'}: ${subject}`
    : subject
}

/** Puts the summary under the template's heading for one. Its boxes stay unticked. */
export function inTemplate(summary: string, template?: string): string {
  if (!template || !summary) return template ?? summary
  const heading =
    /^(#+ |\*\*).*(summary|description|what|change|overview|purpose).*\n?(\s*<!--[\s\S]*?-->)?/im.exec(
      template,
    )
  if (!heading) return `${summary}\n\n${template}`
  const end = heading.index + heading[0].length
  return `${template.slice(0, end).trimEnd()}\n\n${summary}\n\n${template.slice(end).trimStart()}`.trimEnd()
}

/** GitLab, and many bots, carry out a line such as `/merge`. Only those of the repository's `template` stay. */
export function withoutCommands(text: string, template = ''): string {
  const own = new Set(template.split('\n'))
  let isCode = false
  return text
    .split(/\r\n?|\n/)
    .map((line) => {
      if (line.startsWith('```')) isCode = !isCode
      return /^\/[a-z]/i.test(line) && !own.has(line) ? `${isCode ? ' ' : '\\'}${line}` : line
    })
    .join('\n')
}

const CHECKS_MARK = '<!-- Coppice: checks -->'

export const withoutChecks = (body: string) =>
  body.replace(new RegExp(`\\s*${CHECKS_MARK}[^]*?${CHECKS_MARK}`, 'g'), '')

/** Written at each push, from the results for exactly the tree that is pushed. */
export function withChecks(body: string, checks: CheckStanding[], commit: string): string {
  if (checks.length === 0) return withoutChecks(body)
  const lines = checks.map(({ command, state }) => {
    const words = state === 'passed' || state === 'failed' ? state : 'not run on these files'
    return `- \`\` ${command.replace(/\s+/g, ' ').replace(/`+/g, '`')} \`\`: ${words}`
  })
  return [
    withoutChecks(body),
    '',
    CHECKS_MARK,
    `Checks run by Coppice on the files of ${commit}:`,
    '',
    ...lines,
    CHECKS_MARK,
  ]
    .join('\n')
    .trim()
}
