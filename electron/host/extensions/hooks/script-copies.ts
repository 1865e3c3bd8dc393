// Where the worktree's scripts cannot be used, a hook runs copies of the user's, which the sandbox can read but not write.
// They stand among links to the rest of the worktree, so that a script finds the agent's work beside it.

import { hash } from 'node:crypto'
import { existsSync, statSync } from 'node:fs'
import { chmod, mkdir, readdir, rename, rm, symlink, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { shellLine } from '#shared/words.ts'
import { contains, followLinks } from '../../base/paths.ts'
import { newId } from '../../base/store/ids.ts'
import { copyWithin, filesUnder } from '../customizations/copying.ts'
import type { Hook } from '../customizations/hooks.ts'
import type { Folders, Parts, Piece } from './hook-files.ts'

function stampOf({ base, name }: Piece) {
  const path = join(base, name)
  if (!existsSync(path)) return [path]
  return [
    path,
    ...(statSync(path).isDirectory() ? filesUnder(path).map((file) => join(path, file)) : []),
  ].map((one) => [one, statSync(one).ctimeMs])
}

/** Returns its root, and the line to run. It is named after what it holds, so it is built again only when that has changed. */
export async function openShadow(
  hook: Hook,
  parts: Parts,
  folders: Folders,
): Promise<{ root: string; command: string }> {
  const root = join(
    folders.output,
    'hooks',
    hash('sha1', JSON.stringify([hook.command, hook.cwd, parts.pieces.map(stampOf)])).slice(0, 12),
  )
  if (!existsSync(root)) await build(root, parts, folders)
  await linkTheRest(
    join(root, 'repository'),
    parts.pieces.flatMap(({ side, name }) => (side === 'repository' ? name : [])),
    folders.worktree,
  )
  return { root, command: parts.line.through(join(root, 'pin')) }
}

async function build(root: string, { pieces, scripts }: Parts, folders: Folders): Promise<void> {
  const draft = `${root}.${newId()}`
  await mkdir(draft, { recursive: true })
  for (const { side, base, name } of pieces) {
    const from = join(base, name)
    if (existsSync(from))
      await copyWithin(from, join(draft, side, name), side === 'home' ? followLinks(from) : base)
  }
  for (const [name, scan] of scripts) {
    if (!existsSync(join(draft, name))) continue
    await chmod(join(draft, name), 0o755)
    if (scan) await writeFile(join(draft, name), scan.through(join(root, 'pin')))
  }
  await writeFile(join(draft, 'pin'), pinProgram(root, pieces, folders))
  // Another agent of the session may have got there first.
  await rename(draft, root).catch(() => rm(draft, { recursive: true }))
}

/** Prints its second argument and the rest. A script to `run` becomes its copy, and a `cd` out of the copies leads to the worktree. */
function pinProgram(root: string, pieces: Piece[], { worktree }: Folders): string {
  const rule = (use: string, from: string, to: string, unless = 'false') => {
    const [source, target] = [from, to].map((path) => shellLine([path]))
    return `  ${use}:${source} | ${use}:${source}/*) ${unless} || word=${target}\${path#${source}} ;;`
  }
  const rules = pieces.flatMap(({ side, base, name }) => {
    const copy = join(root, side, name)
    const places = side === 'repository' ? [worktree, base] : [base]
    // Some plugins name their scripts from their own folder.
    const own =
      side === 'plugin'
        ? [rule('run', worktree, copy, `[ ! -f ${shellLine([copy])}"\${path#${shellLine([worktree])}}" ]`)]
        : []
    return [
      ...places.flatMap((place) => [
        rule('run', join(place, name), copy),
        rule('cd', join(place, name), copy, '[ -d "$path" ]'),
      ]),
      rule('cd', copy, copy),
      ...own,
    ]
  })
  return `use=$1 word=$2
[ $# -gt 1 ] || exit 0
shift 2
case $word in /*) path=$word ;; *) path=$PWD/$word ;; esac
# On macOS a sandbox has its home folder at another path.
case $HOME in *${shellLine([homedir()])}) case $path in "$HOME"/*) path=${shellLine([homedir()])}\${path#"$HOME"} ;; esac ;; esac
path=$(printf '%s/\\n' "$path" | sed -e :a -e 's#/\\./#/#' -e ta -e 's#//#/#' -e ta -e 's#/[^/]*/\\.\\./#/#' -e ta -e 's#/$##')
case $use:$path in
  cd:*/-) ;;
${[...rules, rule('cd', join(root, 'repository'), worktree)].join('\n')}
esac
printf '%s' "$word"
[ $# -eq 0 ] || printf ' %s' "$@"
`
}

/** A script that the checkout lacks gets no link, so one that the agent has written in its place is not found. */
async function linkTheRest(root: string, taken: string[], worktree: string): Promise<void> {
  const above = (name: string): string[] => (name === '.' ? [] : [dirname(name), ...above(dirname(name))])
  const real = new Set(
    taken.flatMap(above).filter((folder) => !taken.some((piece) => contains(piece, folder))),
  )
  for (const folder of real) {
    await mkdir(join(root, folder), { recursive: true })
    // With .git, a commit from here would be a commit of links.
    const there = new Set(['.git', ...(await readdir(join(root, folder)))])
    for (const entry of await readdir(join(worktree, folder)).catch(() => [])) {
      const name = join(folder, entry)
      if (!there.has(entry) && !real.has(name) && !taken.includes(name))
        await symlink(join(worktree, name), join(root, name)).catch(() => {})
    }
  }
}
