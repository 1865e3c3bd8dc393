import { messageOf } from '#shared/problem.ts'
import { readWorktreeText } from '../policy/readable.ts'
import type { Rules } from '../policy/rules.ts'

const FILES = {
  '.github/copilot-instructions.md': 'github.copilot.chat.codeGeneration.useInstructionFiles',
  'AGENTS.md': 'chat.useAgentsMdFile',
  'CLAUDE.md': 'chat.useClaudeMdFile',
  '.claude/CLAUDE.md': 'chat.useClaudeMdFile',
  'CLAUDE.local.md': 'chat.useClaudeMdFile',
} as const

export type InstructionsFile = { name: string; text: string; fault?: string }

/** The repository's standing instructions, as the worktree has them. */
export async function readInstructions(rules: Rules): Promise<InstructionsFile[]> {
  const limit = rules.settings.get('coppice.limits.customizationBytes')
  const files: InstructionsFile[] = []
  for (const [name, key] of Object.entries(FILES)) {
    if (!rules.settings.get(key)) continue
    try {
      const text = (await readWorktreeText(rules, name, limit)).text.trim()
      // One is often a link to another.
      if (text && !files.some((file) => file.text === text)) files.push({ name, text })
    } catch (error) {
      const { code = '' } = error as NodeJS.ErrnoException
      if (!['ENOENT', 'ENOTDIR'].includes(code)) files.push({ name, text: '', fault: messageOf(error) })
    }
  }
  return files
}
