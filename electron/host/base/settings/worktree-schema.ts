import { z } from 'zod'

const USABLE_BRANCH = /^(?![-/.])(?!.*(\.\.|\/[/.]|\.lock(\/|$)))[^\s~^:?*[\\{}\p{Cc}]+(?<![/.])$/u

export const worktreeShape = {
  'coppice.branchPattern': z
    .string()
    .refine((pattern) => USABLE_BRANCH.test(pattern.replace(/\{(name|user|date|id)\}/g, 'x')), {
      error: 'A branch pattern is a valid branch name, which may hold {name}, {user}, {date} and {id}.',
    })
    .default('coppice/{name}')
    .describe('How branches are named, with {name}, {user}, {date} and {id}.'),
  'git.worktreeIncludeFiles': z
    .array(z.string().min(1))
    .optional()
    .describe('Globs of ignored files and folders to copy from your checkout into each worktree.'),
  'coppice.variables': z
    .array(z.string().regex(/^[A-Za-z_]\w*$/, 'A variable is named by letters, digits and underscores.'))
    .optional()
    .describe(
      "Names of your environment variables that commands get. A repository's own file cannot set this.",
    ),
  'coppice.setupCommand': z
    .string()
    .optional()
    .describe('Run in the sandbox of each new worktree, before the agent starts.'),
  'coppice.teardownCommand': z
    .string()
    .optional()
    .describe('Run in the sandbox of a worktree before it is archived or deleted.'),
  'coppice.fetchBase': z
    .boolean()
    .default(true)
    .describe('Fetch the base branch for a new session, and start from the newest.'),
  'coppice.checks.commands': z
    .array(z.string().trim().min(1))
    .optional()
    .describe("The repository's checks, such as npm test. Each result is recorded against the exact files."),
  'coppice.checks.whenTurnEnds': z
    .boolean()
    .default(true)
    .describe('Run the checks whenever a turn ends on files that they have not run on.'),
  'coppice.checks.fixAttempts': z
    .int()
    .min(0)
    .max(10)
    .default(0)
    .describe('How many times in a row a failing check goes back to the agent.'),
}
