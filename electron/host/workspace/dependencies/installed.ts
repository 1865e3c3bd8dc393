import { existsSync, realpathSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { DependencyFolder } from '../ecosystems/ecosystem.ts'
import type { Project } from '../ecosystems/projects.ts'

/** A dependency folder that the user's checkout has. */
export interface Installed {
  /** Its place in a worktree, from the root. */
  name: string
  /** Where it really is. */
  source: string
  project: Project
  kind: DependencyFolder
}

const isFolder = (path: string) => existsSync(path) && statSync(path).isDirectory()

export function findInstalled(checkout: string, projects: Project[]): Installed[] {
  const found = projects.flatMap((project) => {
    const kind = project.ecosystem.folder
    if (!kind) return []
    const folder = join(checkout, project.folder)
    const own = kind.names
      .filter((name) => isFolder(join(folder, name)) && existsSync(join(folder, name, kind.provenBy ?? '')))
      .map((name) => [name, join(folder, name)] as const)
    const elsewhere = own[0] ? undefined : kind.elsewhere?.(folder)
    const places = elsewhere ? [[kind.names[0] ?? '', elsewhere] as const] : own
    return places.map(([name, path]) => ({
      name: join(project.folder, name),
      source: realpathSync(path),
      project,
      kind,
    }))
  })
  return [...Map.groupBy(found, ({ name }) => name).values()].flatMap(([first]) => first ?? [])
}
