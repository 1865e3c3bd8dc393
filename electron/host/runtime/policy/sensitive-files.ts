import { relative } from 'node:path'
import picomatch from 'picomatch'
import type { SettingSource } from '#shared/settings.ts'
import { contains } from '../../base/paths.ts'
import { nameRule, type Rules } from './rules.ts'

const EDITS = 'chat.tools.edits.autoApprove'

/** Files that other programs run, or take orders from, once they are in the user's checkout. */
const SENSITIVE = [
  '**/{.git,.git/**}',
  '**/{.env,.gitattributes,package.json,Cargo.toml,build.rs,server.xml,web.config,gradle.properties}',
  '**/ruby_lsp/*/addon{,.rb}',
  '**/{*.lock,*-lock.yaml,*-lock.json}',
  '**/{.yarnrc,.yarnrc.yml,.pnpmfile.js,.pnpmfile.cjs,.pnpmfile.mjs,pnpm-workspace.yaml}',
  '**/*.{code-workspace,csproj,fsproj,vbproj,vcxproj,proj,targets,props,gradle,gradle.kts}',
]

/** These configure agents, so no setting approves them. */
const ALWAYS_SENSITIVE = [
  '**/.vscode/*.json',
  '**/{.mcp.json,.npmrc}',
  '**/.github/{hooks,agents}/**',
  '**/.github/copilot/settings*.json',
  '**/.claude/{settings*.json,agents/**,hooks/**}',
  '**/.codex/**',
]

/** Both the name and what it links to count. */
export function sensitivity(
  { path, named }: { path: string; named: string },
  { settings, folders }: Rules,
): { reason: string; always?: boolean; source?: SettingSource } | undefined {
  const configured = settings.entries(EDITS)
  const defaults = ['**/*', ...SENSITIVE].map((name) => ({
    name,
    value: name === '**/*',
    source: 'default' as const,
  }))
  const all = [...new Map([...defaults, ...configured].map((rule) => [rule.name, rule])).values()]
  const names = [path, named].flatMap((one) =>
    contains(folders.worktree, one) ? relative(folders.worktree, one) : [],
  )
  const matches = (name: string, glob: string) => picomatch.isMatch(name, glob, { dot: true, nocase: true })
  const askingIn = (list: typeof all) =>
    names.map((name) => list.findLast((rule) => matches(name, rule.name))).find((rule) => rule && !rule.value)
  const rule = askingIn(settings.policyEntries(EDITS)) ?? askingIn(all)
  if (names.some((name) => ALWAYS_SENSITIVE.some((glob) => matches(name, glob))))
    return {
      reason: 'This file configures agents or the editor, so a change to it always asks.',
      always: true,
      source: rule?.source,
    }
  if (!rule) return undefined
  const { name, source } = rule
  const why = source === 'default' ? `the defaults of ${EDITS}` : nameRule(name, EDITS, source)
  return { reason: `This is a sensitive file, by ${why}.`, source }
}
