// The host serves these from outside the sandbox, so each is judged as a call of Coppice's own file tools is.
import { constants } from 'node:fs'
import { dirname } from 'node:path'
import { RequestError } from '@agentclientprotocol/sdk/unstable'
import { followLinks } from '../../../base/paths.ts'
import { makeFolders } from '../../../workspace/worktrees/anchored.ts'
import { previewWrite } from '../../tools/file-edits.ts'
import { overwrite, readText, withFile } from '../../tools/files.ts'
import type { Services } from './client.ts'
import type { PermissionRequests } from './permission-requests.ts'
import type { ProjectPaths } from './project-paths.ts'
import type { Steps } from './steps.ts'

export function fileRequests(
  project: ProjectPaths,
  permits: PermissionRequests,
  steps: Steps,
): Services['files'] {
  const locate = (name: string) => {
    const named = project.onHost(name)
    return { path: followLinks(named), named }
  }
  return {
    async read({ path: name, line, limit }) {
      const file = locate(name)
      await permits.require({ effect: { kind: 'read', ...file } }, name)
      const content = await withFile(file.path, constants.O_RDONLY, readText).catch((error) => {
        throw error.code === 'ENOENT' ? RequestError.resourceNotFound(name) : error
      })
      const first = Math.max(1, line ?? 1) - 1
      const lines = content.toString().split(/(?<=\n)/)
      return { content: lines.slice(first, limit == null ? undefined : first + limit).join('') }
    },

    async write({ path: name, content }) {
      const file = locate(name)
      const preview = () => previewWrite(file.path, content)
      await permits.require({ effect: { kind: 'write', ...file }, preview }, name)
      await makeFolders(dirname(file.path))
      await withFile(file.path, constants.O_RDWR | constants.O_CREAT, (handle) =>
        overwrite(handle, Buffer.from(content)),
      )
      steps.after({ kind: 'edit', subject: project.shown(file.path) }, [])
      return {}
    },
  }
}
