// The rules behind "Worth a look". docs/internals/performance.md has how often each fires.
import picomatch from 'picomatch'
import type { Flag } from '#shared/review.ts'
import { findSecrets } from '../../../base/secrets/find.ts'
import { maskSecrets } from '../../../base/secrets/mask.ts'
import { isKeyFile } from '../../../base/secrets/secret-files.ts'
import { decoded, type EditedFile } from './edited-file.ts'
import { isTestFile, testFlags } from './test-flags.ts'

const named = (...globs: string[]) => picomatch(globs, { dot: true, nocase: true })

const BY_PATH = Object.entries({
  ci: named(
    '{.github/{workflows,actions},.gitea/workflows,.forgejo/workflows,.circleci,.buildkite,.ci}/**',
    '{.gitlab-ci,.travis,azure-pipelines,bitbucket-pipelines,.drone,appveyor}.{yml,yaml}',
    '**/Jenkinsfile',
  ),
  hook: named(
    '**/{.husky,.githooks}/**',
    '**/{.pre-commit-config,lefthook,.lefthook}.{yml,yaml}',
    '**/.envrc',
  ),
  'agent-config': named(
    '**/{AGENTS,CLAUDE,GEMINI,copilot-instructions}.md',
    '**/{.claude,.codex,.gemini,.cursor,.agents,.devcontainer}/**',
    '.github/{agents,chatmodes,copilot,hooks,instructions,prompts,skills}/**',
    '**/{.mcp.json,.cursorrules,opencode.json,.vscode/{mcp,settings,tasks}.json}',
  ),
}) as [Flag['kind'], (path: string) => boolean][]

const PROSE = /\.(md|rst|txt|adoc)$/
const MEDIA = /\.(png|jpe?g|gif|webp|avif|ico|bmp|woff2?|ttf|otf)$/i

const SILENCING =
  /(\/\/|\/\*|#|<!--) *(eslint-disable|biome-ignore|oxlint-disable|stylelint-disable|@ts-(ignore|nocheck|expect-error)|noqa|type: *ignore|(pyright|ty): *ignore|(pylint|rubocop): *disable|shellcheck disable|nolint|nosec|NOSONAR|NOLINT|pragma: no cover|(istanbul|c8|v8) ignore)|#!?\[allow\(|@Suppress(Warnings)?\(|#pragma warning disable/
const LINT_SETTINGS = /(^|\/)(\.?eslint[^/]*|biome\.jsonc?|tsconfig[^/]*\.json|\.?xo[.-][^/]*|package\.json)$/
const RULE_OFF = /: *\[?['"]off['"]|"(strict\w*|no(Implicit|Unused|Unchecked)\w*)": *false/
const FAILURE_IGNORED = /continue-on-error: *true|allow_failure: *true|\|\| *(true|exit 0)\b|--no-verify/

function silenced({ path, hunks }: EditedFile, isPipeline: boolean): Flag[] {
  if (PROSE.test(path)) return []
  const hasRules = LINT_SETTINGS.test(path)
  const silences = (line: string) =>
    SILENCING.test(line) ||
    (hasRules && RULE_OFF.test(line)) ||
    ((isPipeline || hasRules) && FAILURE_IGNORED.test(line))
  const gains = hunks.map(
    ({ added, removed }) => added.filter(silences).length - removed.filter(silences).length,
  )
  if (gains.reduce((sum, one) => sum + one, 0) <= 0) return []
  return hunks.flatMap(({ after }, index) =>
    (gains[index] ?? 0) > 0 ? { kind: 'silenced', line: after.start } : [],
  )
}

/** The scanner is slow to load and to run, so it gets only a file that has something like a key or a login. */
const KEY_LIKE = /(?=[\w+/-]{0,40}\d)[\w+/-]{20}|:\/\/[^\s/:]+:[^\s/]+@/

async function hasSecret({ path, before, after, hunks }: EditedFile): Promise<boolean> {
  if (!before && after && isKeyFile(path)) return true
  const lines = hunks.flatMap(({ added }) => added)
  const text = decoded(lines.join(''))
  if (maskSecrets(text) !== text) return true
  return KEY_LIKE.test(text) && (await findSecrets(text, path)).length > 0
}

/** Minified code is not worth a pattern's time. */
const LONGEST_LINE = 1000

/** All but those of manifests, which need the whole file. */
export async function findFlags(files: EditedFile[]): Promise<Flag[][]> {
  const tests = files.filter(({ path }) => isTestFile(path))
  const added = new Set(
    tests.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.added.map((line) => line.trim()))),
  )
  const short = (lines: string[]) => lines.filter((line) => line.length <= LONGEST_LINE)
  const all: Flag[][] = []
  for (const file of files) {
    const { path, before, after, isBinary } = file
    const hunks = file.hunks.map((hunk) => ({
      ...hunk,
      added: short(hunk.added),
      removed: short(hunk.removed),
    }))
    const byPath = BY_PATH.flatMap(([kind, matches]) =>
      matches(path) || matches(before?.path ?? path) ? kind : [],
    )
    const whole: (Flag['kind'] | false)[] = [
      ...byPath,
      !before && /(^|\/)(build\.rs|binding\.gyp|setup\.py)$/.test(path) && 'install-script',
      after?.mode === '100755' && before?.mode !== '100755' && 'executable',
      !before && isBinary && !MEDIA.test(path) && 'binary',
    ]
    all.push([
      ...((await hasSecret(file)) ? [{ kind: 'secret' as const }] : []),
      ...testFlags({ ...file, hunks }, (line) => added.has(line.trim())),
      ...silenced({ ...file, hunks }, byPath.includes('ci') || byPath.includes('hook')),
      ...whole.flatMap((kind) => (kind ? { kind } : [])),
    ])
  }
  return all
}
