import { spawn } from 'node:child_process'
import { statSync } from 'node:fs'
import { dirname } from 'node:path'
import { CoppiceError } from '#shared/problem.ts'
import type { WorktreeOpener } from '#shared/worktree.ts'
import { platform } from '../../base/platform/index.ts'
import { findProgram } from '../../base/settings/locate.ts'
import type { Settings } from '../../base/settings/settings.ts'

const nouns = { editor: 'editor', terminal: 'terminal', files: 'file manager' }
const EDITORS = ['code', 'cursor', 'zed', 'codium', 'code-insiders', 'subl', 'idea']
/** Long enough for a program to say that it cannot start, such as for want of a display. */
const COMPLAINT_MS = 1000

function usualPrograms(opener: WorktreeOpener): string[][] {
  if (opener === 'editor') return EDITORS.map((editor) => [editor, '{path}'])
  return opener === 'files' ? [platform.desktop.fileManager] : platform.desktop.terminals()
}

export async function openWith(settings: Settings, opener: WorktreeOpener, path: string): Promise<void> {
  const configured = settings.get('coppice.openWith')[opener]
  const fix = `Name one under "coppice.openWith" > "${opener}" in settings.json.`
  const [name = '', ...args] =
    configured ?? usualPrograms(opener).find(([program = '']) => findProgram(program)) ?? []
  const program = name && findProgram(name)
  if (!program)
    throw new CoppiceError(
      'program-not-found',
      `${name ? `${name} was not found` : `No ${nouns[opener]} was found`}. ${fix}`,
    )
  const child = spawn(
    program,
    args.map((arg) => arg.replaceAll('{path}', () => path)),
    {
      cwd: statSync(path).isFile() ? dirname(path) : path,
      detached: true,
      stdio: 'ignore',
    },
  )
  child.unref()
  const failed = await new Promise((resolve) => {
    child.once('error', resolve).once('exit', resolve)
    setTimeout(resolve, COMPLAINT_MS)
  })
  if (failed) throw new CoppiceError('program-failed', `${name} could not open it. ${fix}`)
}
