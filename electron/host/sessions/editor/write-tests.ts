import { basename, extname, relative } from 'node:path'
import type { DocumentLines } from '#shared/contract/editor.ts'
import { unfenced } from '#shared/editor.ts'
import { CoppiceError } from '#shared/problem.ts'
import { readWorktreeText } from '../../runtime/policy/readable.ts'
import { askModel, excerptOf, ONLY_INFORMATION } from './ask.ts'
import type { EditorContext } from './context.ts'
import { insideWorktree } from './files.ts'
import { knownFiles } from './finding.ts'

const INSTRUCTIONS = `You write tests for the selected code, with the project's own test framework and conventions. Answer with the test file's path alone on the first line, then one fenced code block. If the example is this code's test file, name it, and give only what is to be added at its end. Otherwise name a new file, and give all of it. ${ONLY_INFORMATION}`

const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*([._-](test|spec)s?|Tests?)\.\w+|(tests?|__tests__)\/[^/]+)$/
const EXAMPLE_CHARACTERS = 12_000

export async function writeTests(context: EditorContext, target: DocumentLines, signal?: AbortSignal) {
  const { id, path } = target
  const excerpt = await excerptOf(context, target)
  const workspace = await context.workspaces.open(id)
  const tests = (await knownFiles(context, workspace)).filter(
    (one) => TEST_FILE.test(one) && extname(one) === extname(path),
  )
  const nearest = tests.find((one) => basename(one).includes(basename(path, extname(path)))) ?? tests[0]
  const limit = context.settings.get('coppice.limits.diffBytes')
  const example =
    nearest && (await readWorktreeText(context.rules.forSession(id), nearest, limit).catch(() => undefined))
  const parts = {
    ...excerpt,
    example: example && `${example.path}\n${example.text.slice(0, EXAMPLE_CHARACTERS)}`,
  }
  const reply = await askModel(context, id, { purpose: 'editor', instructions: INSTRUCTIONS, parts, signal })
  const name = /([^\s`*]+\.\w+)[`*:]*\s*\n```/.exec(reply)?.[1]
  if (!name)
    throw new CoppiceError('reply-unreadable', 'The model did not answer with a test file. Try again.', reply)
  return { path: relative(workspace.worktree.path, insideWorktree(workspace, name)), code: unfenced(reply) }
}
