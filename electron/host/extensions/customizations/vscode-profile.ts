import { existsSync, globSync } from 'node:fs'
import { copyFile, mkdir } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { platform } from '../../base/platform/index.ts'
import { replaceFile } from '../../base/settings/replace-file.ts'
import type { DataLayout } from '../../base/store/layout.ts'

function profileOfVsCode(): string {
  const { APPDATA, XDG_CONFIG_HOME } = process.env
  const base = platform.usesLibraryFolder
    ? join(homedir(), 'Library/Application Support')
    : APPDATA || XDG_CONFIG_HOME || join(homedir(), '.config')
  return join(base, 'Code/User')
}

const importedMark = ({ profile }: DataLayout) => join(profile, '.imported')

/** Offered once, and never in place of a file that Coppice has. */
export function importable(layout: DataLayout): string[] {
  if (existsSync(importedMark(layout))) return []
  return globSync(['mcp.json', 'prompts/*.{agent.md,chatmode.md,instructions.md,prompt.md,toolsets.jsonc}'], {
    cwd: profileOfVsCode(),
  })
    .filter((name) => !existsSync(join(layout.home, name)))
    .sort()
}

export async function importProfile(layout: DataLayout): Promise<string[]> {
  const names = importable(layout)
  await mkdir(layout.profile, { recursive: true })
  for (const name of names) await copyFile(join(profileOfVsCode(), name), join(layout.home, name))
  replaceFile(importedMark(layout), '')
  return names
}
