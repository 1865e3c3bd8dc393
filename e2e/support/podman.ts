import { execFileSync } from 'node:child_process'
import { cpSync, globSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from 'node:fs'
import { basename, join } from 'node:path'
import { serveAsWeb } from './loopback.ts'
import { write } from './world.ts'

export const IMAGE = 'localhost/coppice-test:1'

const PROGRAMS = 'sh bash cat cut env git grep id ls mkdir printf rm sed sleep socat touch tr uname'.split(
  ' ',
)

/**
 * Gives the world a Podman of its own, with one image, made from this machine's programs. For an agent program,
 * the image has Node, and containers share the machine's network, where the scripted model is.
 */
export async function usePodman(world, { forAgent = false } = {}) {
  await serveAsWeb(world, (_url, response) => response.writeHead(404).end())
  const folder = join(world.folder, 'podman')
  write(folder, {
    'containers.conf': `[containers]\nnetns="${forAgent ? 'host' : 'none'}"\ndefault_ulimits=[]\n[engine]\nruntime="runc"\ncgroup_manager="cgroupfs"\nevents_logger="file"\ntmp_dir="${folder}/tmp"\n`,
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
  for (const program of [
    ...PROGRAMS.map((name) => `/usr/bin/${name}`),
    ...(forAgent ? [process.execPath] : []),
  ]) {
    cpSync(realpathSync(program), join(image, 'bin', basename(program)))
    for (const [library] of run('ldd', program).matchAll(/\/\S+/g))
      cpSync(realpathSync(library), join(image, library))
  }
  // Native agent programs also link to these parts of the C library.
  for (const library of globSync('/lib/*/lib{rt,dl,m,pthread}.so.[0-9]'))
    cpSync(realpathSync(library), join(image, library))
  run('tar', '-C', image, '-cf', `${image}.tar`, ...readdirSync(image))
  run('podman', 'import', '--change', 'ENV PATH=/bin', `${image}.tar`, IMAGE)
  world.onDispose(() => run('podman', 'rm', '--all', '--force', '--time', '0'))
  return { containers: () => run('podman', 'ps', '--all', '--format', '{{.State}}') }
}
