import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { StoreObjects } from './objects.ts'
import { storeGit } from './store.ts'

// These sort differently as files and as folders.
const name = fc.constantFrom('a', 'a.b', 'a0', 'a-', 'b', '\xe9')
const path = fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/'))
const listing = fc
  .uniqueArray(fc.tuple(path, fc.constantFrom('100644', '100755'), fc.nat(2)), {
    selector: ([one]) => one,
    maxLength: 12,
  })
  .map((files) => files.filter(([one]) => !files.some(([other]) => other.startsWith(`${one}/`))))

test.for(['sha1', 'sha256'])('a patched tree is the one that git makes (%s)', async (format) => {
  const store = mkdtempSync(join(tmpdir(), 'coppice-objects-'))
  onTestFinished(() => rmSync(store, { recursive: true }))
  const env = { PATH: process.env.PATH, HOME: store, GIT_DIR: store }
  const git = (args, input) => execFileSync('git', args, { env, input, stdio: 'pipe' }).toString().trim()
  git(['init', '-q', '--bare', `--object-format=${format}`])
  const objects = new StoreObjects(store, storeGit(store), format)
  const entriesOf = (files) =>
    new Map(
      files.map(([path, mode, text]) => [
        path,
        { path, mode, oid: objects.write('blob', Buffer.from(`${text}`)) },
      ]),
    )
  const treeOf = (entries) => {
    rmSync(join(store, 'index'), { force: true })
    const lines = [...entries.values()].map(({ path, mode, oid }) => `${mode} ${oid}\t${path}\0`)
    git(['update-index', '-z', '--index-info'], Buffer.from(lines.join(''), 'latin1'))
    return git(['write-tree'])
  }
  await fc.assert(
    fc.asyncProperty(listing, listing, async (first, second) => {
      const [before, after] = [entriesOf(first), entriesOf(second)]
      const changes = [...new Set([...before.keys(), ...after.keys()])].map((path) => ({
        path,
        after: after.get(path),
      }))
      const patched = await objects.patch(treeOf(before), changes)
      expect(patched).toBe(treeOf(after))
      for (const [path, entry] of after) expect(await objects.find(patched, path)).toEqual(entry)
    }),
    { seed: 1, numRuns: 100 },
  )
  git(['fsck', '--strict'])
})
