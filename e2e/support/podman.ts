import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { serveAsWeb } from './loopback.ts'
import { write } from './world.ts'

export const IMAGE = 'localhost/coppice-test:1'

const PROGRAMS = 'sh bash cat cut env git grep id ls mkdir printf rm sed sleep socat touch tr uname'.split(
  ' ',
)

/** Gives the world a Podman of its own, with no network and one image, made from this machine's programs. */
export async function usePodman(world) {
  await serveAsWeb(world, (_url, response) => response.writeHead(404).end())
  const folder = join(world.folder, 'podman')
  write(folder, {
    'containers.conf': `[containers]\nnetns="none"\ndefault_ulimits=[]\n[engine]\nruntime="runc"\ncgroup_manager="cgroupfs"\nevents_logger="file"\ntmp_dir="${folder}/tmp"\n`,
    'storage.conf': `[storage]\ndriver="vfs"\ngraphroot="${folder}/graph"\nrunroot="${folder}/run"\n`,
    'image/etc/passwd': 'root:x:0:0::/root:/bin/bash\n',
    'image/etc/group': 'root:x:0:\n',
    'image/etc/os-release': 'ID=in-the-container\n',
  })
  Object.assign(world.env, {
    CONTAINERS_CONF: join(folder, 'containers.conf'),
    CONTAINERS_STORAGE_CONF: join(folder, 'storage.conf'),
  })
  world.settings({ 'coppice.containers.program': 'podman' })
  const run = (program, ...args) =>
    execFileSync(program, args, { env: world.env, encoding: 'utf8', stdio: 'pipe' }).trim()

  const image = join(folder, 'image')
  for (const name of ['tmp', 'root', 'var', 'usr']) mkdirSync(join(image, name))
  symlinkSync('../bin', join(image, 'usr/bin'))
  for (const name of PROGRAMS) {
    const program = `/usr/bin/${name}`
    cpSync(realpathSync(program), join(image, 'bin', name))
    for (const [library] of run('ldd', program).matchAll(/\/\S+/g))
      cpSync(realpathSync(library), join(image, library))
  }
  run('tar', '-C', image, '-cf', `${image}.tar`, ...readdirSync(image))
  run('podman', 'import', '--change', 'ENV PATH=/bin', `${image}.tar`, IMAGE)
  world.onDispose(() => run('podman', 'rm', '--all', '--force', '--time', '0'))
  return { containers: () => run('podman', 'ps', '--all', '--format', '{{.State}}') }
}
