import { unlink } from 'node:fs/promises'
import { count, listed } from '#shared/words.ts'
import type { MissingItem, Readiness } from '#shared/worktree.ts'
import { type BytePath, displayPath, joinNul, splitNul } from '../../base/git/byte-path.ts'
import { readConfigMatching } from '../../base/git/config.ts'
import { insideFolderOf, withEntry } from './anchored.ts'
import { checkoutGit, mainRemote } from './repositories.ts'
import { lackFrom, nothingToDo, type SetupStep } from './setup-step.ts'
import { branchTip, type Worktree } from './worktree.ts'

const MOST_POINTER_BYTES = 1024

export function isLfsPointer(content: Buffer): boolean {
  return (
    content.length < MOST_POINTER_BYTES &&
    /^version https:\/\/git-lfs\S+\n(ext-.*\n)*oid sha256:\w{64}\nsize \d+\n$/.test(
      content.toString('latin1'),
    )
  )
}

async function pointersAmong({ path: root }: Worktree, paths: BytePath[]): Promise<BytePath[]> {
  const pointers: BytePath[] = []
  for (const path of paths) {
    const start = await withEntry(root, path, (file) => file.read(Buffer.alloc(MOST_POINTER_BYTES))).catch(
      () => undefined,
    )
    if (start && isLfsPointer(start.buffer.subarray(0, start.bytesRead))) pointers.push(path)
  }
  return pointers
}

/** Swaps Git LFS pointers for their content. Downloads go through the user's checkout, with its settings. */
export async function fillLfs(worktree: Worktree, step: SetupStep): Promise<Readiness> {
  const pointers = await pointersAmong(
    worktree,
    splitNul((await worktree.git(['ls-files', '-z', ':(attr:filter=lfs)'])).stdout),
  )
  if (pointers.length === 0) return nothingToDo()
  const checkout = checkoutGit(worktree.repository)
  let failure: Omit<MissingItem, 'kind' | 'subject'> = {
    reason: 'Their content is not on this machine, and no remote has it.',
  }
  const note = (error: unknown) => {
    failure = lackFrom(error, step, { kind: 'lfs', subject: '' })
  }
  if (Object.keys(await readConfigMatching(checkout, '^filter\\.lfs\\.(smudge|process)$')).length === 0) {
    failure = { reason: 'Git LFS is not set up. Install it, run `git lfs install`, then try again.' }
  } else {
    step.report(`Filling ${count(pointers.length, 'Git LFS file')}`)
    const remote = await mainRemote(checkout)
    const options = { signal: step.signal, env: { GIT_LFS_FORCE_PROGRESS: '1' }, onProgress: step.output }
    if (remote) await checkout(['lfs', 'fetch', remote, await branchTip(worktree)], options).catch(note)
    // Git leaves alone a file that matches its index. `git lfs checkout` would write through a link.
    for (const path of pointers) await insideFolderOf(worktree.path, path, unlink)
    await worktree.git(['checkout-index', '--force', '-u', '-z', '--stdin'], { input: joinNul(pointers) })
  }
  const left = await pointersAmong(worktree, pointers)
  return {
    done: left.length < pointers.length ? [count(pointers.length - left.length, 'Git LFS file')] : [],
    missing:
      left.length > 0
        ? [{ ...failure, kind: 'lfs', subject: `Git LFS content of ${listed(left.map(displayPath), 2)}` }]
        : [],
  }
}
