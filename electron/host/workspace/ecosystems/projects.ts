import { basename, dirname, join } from 'node:path'
import { displayPath, splitNul } from '../../base/git/byte-path.ts'
import type { Git } from '../../base/git/run.ts'
import type { Ecosystem } from './ecosystem.ts'
import { ecosystems } from './table.ts'

/** A folder of a repository that one ecosystem's tools work in. */
export interface Project {
  ecosystem: Ecosystem
  /** From the repository's root, which is `.`. */
  folder: string
  /** The file that marks it, from the root too. */
  marker: string
}

const NAMES = [...new Set(ecosystems.flatMap(({ markers, beside = [] }) => markers.concat(beside)))]

/** In the table's order. */
export async function findProjects(git: Git): Promise<Project[]> {
  const listed = await git(['ls-files', '-z', '--', ...NAMES.map((name) => `:(glob)**/${name}`)])
  const files = new Set(splitNul(listed.stdout).map(displayPath))
  const folders = Map.groupBy(files, (file) => basename(file))
  return ecosystems.flatMap((ecosystem) => {
    const { markers, beside, notBeside } = ecosystem
    const marked = markers.flatMap((name) => folders.get(name) ?? [])
    return [...Map.groupBy(marked, dirname)]
      .filter(([folder]) => !beside || files.has(join(folder, beside)))
      .filter(([folder]) => !notBeside || !files.has(join(folder, notBeside)))
      .map(([folder, [marker = '']]) => ({ ecosystem, folder, marker }))
  })
}

/** What kind of dependency folder a path would be, by its name. */
export const folderKindOf = (path: string) =>
  ecosystems.find(({ folder }) => folder?.names.includes(basename(path)))?.folder
