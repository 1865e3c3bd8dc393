// Runs the rules of "Worth a look" on the latest commits of each repository that is named, and lists what they flag.
//   node bench/flags.ts COUNT DIR...
import { basename } from 'node:path'
import { createGit } from '../electron/host/base/git/run.ts'
import { analyse } from '../electron/host/workspace/review/analysis/analyse.ts'

const [count, ...folders] = process.argv.slice(2)
const settings = { get: () => 10 * 1024 * 1024 }
const commitsByKind = {}
let [read, flagged] = [0, 0]

for (const cwd of folders) {
  const git = createGit({ cwd })
  const log = await git(['log', '--no-merges', '--min-parents=1', `-${count}`, '--format=%H %s'])
  for (const line of log.text.split('\n')) {
    const [commit] = line.split(' ')
    const { flags } = await analyse({ git }, settings, `${commit}^`, commit)
    const found = [...flags].flatMap(([path, own]) => own.map((flag) => ({ path, ...flag })))
    for (const [kind, places] of Map.groupBy(found, (flag) => flag.kind)) {
      commitsByKind[kind] = (commitsByKind[kind] ?? 0) + 1
      const where = places.map(({ path, line }) => (line ? `${path}:${line}` : path))
      console.log([kind, basename(cwd), commit.slice(0, 8), where.join(' '), line.slice(41)].join('\t'))
    }
    read++
    flagged += Number(found.length > 0)
  }
}
console.log(`${flagged} of ${read} commits were flagged.`, commitsByKind)
