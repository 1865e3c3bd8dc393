import { changedPaths } from '../../extensions/language/changed-paths.ts'
import { readFile, saveFile } from '../../sessions/editor/files.ts'
import { findFiles, listFolders, locateFile, searchText } from '../../sessions/editor/finding.ts'
import { explainLines, rewriteLines } from '../../sessions/editor/inline-chat.ts'
import { reviewChanges } from '../../sessions/editor/review-changes.ts'
import { predictEdit, suggestText } from '../../sessions/editor/suggestions.ts'
import { writeTests } from '../../sessions/editor/write-tests.ts'
import { api } from './implementer.ts'

export const files = {
  list: api.files.list.handler(({ context, input }) => listFolders(context, input.id, input.folders)),
  find: api.files.find.handler(({ context, input }) => findFiles(context, input.id, input.query)),
  search: api.files.search.handler(({ context, input, signal }) => searchText(context, input, signal)),
  locate: api.files.locate.handler(({ context, input }) => locateFile(context, input.id, input.path)),
  read: api.files.read.handler(({ context, input }) => readFile(context, input.id, input.path)),
  save: api.files.save.handler(({ context, input }) => saveFile(context, input)),
}

export const language = {
  diagnose: api.language.diagnose.handler(async ({ context, input, signal }) =>
    context.languages.diagnose(await context.workspaces.open(input.id), [input], signal),
  ),
  problems: api.language.problems.handler(async ({ context, input, signal }) => {
    const workspace = await context.workspaces.open(input.id)
    const paths = new Set([...input.paths, ...(await changedPaths(context.log, workspace))])
    return context.languages.diagnose(
      workspace,
      [...paths].map((path) => ({ path })),
      signal,
    )
  }),
  hover: api.language.hover.handler(async ({ context, input, signal }) =>
    context.languages.hover(await context.workspaces.open(input.id), input, signal),
  ),
  definition: api.language.definition.handler(async ({ context, input }) =>
    context.languages.definition(await context.workspaces.open(input.id), input),
  ),
  restart: api.language.restart.handler(({ context, input }) =>
    context.languages.pool.close(context.log.get(input.id).id),
  ),
}

export const assist = {
  rewrite: api.assist.rewrite.handler(({ context, input, signal }) => rewriteLines(context, input, signal)),
  explain: api.assist.explain.handler(({ context, input, signal }) => explainLines(context, input, signal)),
  writeTests: api.assist.writeTests.handler(({ context, input, signal }) =>
    writeTests(context, input, signal),
  ),
  review: api.assist.review.handler(({ context, input, signal }) => reviewChanges(context, input.id, signal)),
  suggest: api.assist.suggest.handler(({ context, input, signal }) => suggestText(context, input, signal)),
  predictEdit: api.assist.predictEdit.handler(({ context, input, signal }) =>
    predictEdit(context, input, signal),
  ),
}
