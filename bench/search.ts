// Asks semantic_search for each commit's subject, on the commit's parent, and counts the commit's files among the first five results.
//   node bench/search.ts COUNT DIR...
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { createGit } from '../electron/host/base/git/run.ts'
import { searchCodebase } from '../electron/host/extensions/codebase/search.ts'

const MOST_FILES = 5
const CHORE = /\b(bump|release|version|typos?|merge)\b|^v?\d+\.\d+/i

const [count, ...folders] = process.argv.slice(2)
const state = mkdtempSync(join(tmpdir(), 'coppice-search-'))
const mean = (values) => (values.reduce((sum, value) => sum + value, 0) / values.length).toFixed(2)
const describe = (recalls) =>
  `recall ${mean(recalls)}, any file found ${mean(recalls.map(Math.ceil))}, ${recalls.length} commits`
const all = []

for (const [index, cwd] of folders.entries()) {
  const git = createGit({ cwd })
  const recalls = []
  const log = await git(['log', '--no-merges', '--min-parents=1', '--format=%H %s'])
  for (const line of log.text.split('\n')) {
    const [commit, subject] = [line.slice(0, 40), line.slice(41).replace(/\(#\d+\)/, '')]
    if (recalls.length === Number(count)) break
    const { text } = await git(['diff-tree', '-r', '--name-only', '--diff-filter=M', `${commit}^`, commit])
    const wanted = text.split('\n')
    if (CHORE.test(subject) || !text || wanted.length > MOST_FILES) continue
    const [trees, tree] = [{ store: { git }, folders: { state } }, `${commit}^`]
    const search = {
      indexFile: join(state, `${index}.db`),
      trees,
      tree,
      baseTree: tree,
      isReadable: () => true,
      signal: new AbortController().signal,
    }
    const found = (await searchCodebase(search, subject)).hits.slice(0, 5).map(({ path }) => path)
    recalls.push(wanted.filter((path) => found.includes(path)).length / wanted.length)
  }
  console.log(`${basename(cwd)}: ${describe(recalls)}`)
  all.push(...recalls)
}
console.log(`In all: ${describe(all)}`)
rmSync(state, { recursive: true })
