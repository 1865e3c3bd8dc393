import { existsSync } from 'node:fs'
import { relative } from 'node:path'
import { z } from 'zod'
import { describeDiagnostic, isError } from '#shared/editor.ts'
import { changedPaths } from '../../extensions/language/changed-paths.ts'
import { filePath, resolvePath } from './files.ts'
import { Listing } from './listing.ts'
import { defineTool, ToolError } from './tool.ts'

export const getErrors = defineTool({
  name: 'get_errors',
  source: 'read',
  reference: 'problems',
  kind: 'diagnose',
  hint: 'from a language server',
  description: "Get a language server's errors and warnings for some files, or else for all changed files.",
  input: z.object({ filePaths: z.array(filePath).optional() }),
  subject: ({ filePaths }) => filePaths?.join(' ') || 'the changed files',
  async prepare({ filePaths = [] }, context) {
    const { workspace, languages, log, signal } = context
    const named = filePaths.map((name) => resolvePath(context, name))
    return {
      effect: { kind: 'read', ...resolvePath(context, '.') },
      async run() {
        const given = named.map(({ path }) => relative(workspace.worktree.path, path))
        const absent = named.findIndex(
          ({ path }, index) => given[index]?.startsWith('../') || !existsSync(path),
        )
        if (absent !== -1) throw new ToolError(`The worktree has no ${filePaths[absent]}.`)
        const paths = given[0] === undefined ? await changedPaths(log, workspace) : given
        if (paths.length === 0) return { ok: true, output: 'No file has changed. Name the files to check.' }
        const { diagnostics, servers, gaps } = await languages.diagnose(
          workspace,
          paths.map((path) => ({ path })),
          signal,
        )
        if (servers.length === 0)
          throw new ToolError(
            gaps.join(' ') || "No language server checks these files. Run the project's own checks.",
          )
        const listing = new Listing(context.resultLimit)
        const errorsFirst = diagnostics.toSorted((a, b) => Number(isError(b)) - Number(isError(a)))
        listing.addAll(errorsFirst.map(describeDiagnostic))
        const { note, ...result } = listing.result({
          whenEmpty: `No problems in the ${servers.join(' and ')} files.`,
          whenCut: 'There are more. Name fewer files.',
        })
        return { ...result, note: [note ?? [], gaps].flat().join(' ') }
      },
    }
  },
})
