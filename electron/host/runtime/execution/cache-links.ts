// Go sets the time of each cached file that it reads, and an overlay would copy the file for that. Under its
// overlay lie links to the files instead, which all sessions share.
import { mkdir, readdir, rm, symlink } from 'node:fs/promises'
import { join } from 'node:path'

/** Makes `links` match the files in the folders of `cache`, which a sandbox finds under `seenAt`. */
export async function updateLinks(links: string, cache: string, seenAt: string): Promise<void> {
  await mkdir(links, { recursive: true })
  const folders = (await readdir(cache, { withFileTypes: true })).filter((entry) => entry.isDirectory())
  // One that fails, as when another sandbox starts at the same moment, is at worst built again.
  await Promise.allSettled(
    folders.map(async ({ name }) => {
      const folder = join(links, name)
      await mkdir(folder, { recursive: true })
      const [wanted, present] = [new Set(await readdir(join(cache, name))), new Set(await readdir(folder))]
      await Promise.allSettled([
        ...[...wanted.difference(present)].map((file) =>
          symlink(join(seenAt, name, file), join(folder, file)),
        ),
        ...[...present.difference(wanted)].map((file) => rm(join(folder, file))),
      ])
    }),
  )
}
