// What the command line does on systems that are not at hand, each told by the sign that Coppice goes by.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { wsl } from '../../electron/host/base/platform/wsl.ts'
import { needsLinux, test } from '../support/fixtures.ts'
import { read, root, runProgram, until, write } from '../support/world.ts'

const recording = (file) => `#!/bin/sh\necho "$@" > ${file}.new && mv ${file}.new ${file}\n`

test.for(['launch', 'coppice'])(
  'on Windows, %s.js says in one line to use WSL 2',
  async (script, { world }) => {
    const asWindows = 'data:text/javascript,Object.defineProperty(process, "platform", { value: "win32" })'
    const args = ['--import', asWindows, join(root, `scripts/${script}.js`)]
    expect(await runProgram(process.execPath, args, { env: world.env })).toEqual({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(/^On Windows, run Coppice in WSL 2.*\n$/),
    })
  },
)

needsLinux('WSL')(
  "under WSL the page opens in Windows' browser, though there is a display",
  async ({ world }) => {
    const opened = join(world.folder, 'opened')
    write(world.folder, { 'windows/rundll32.exe': recording(opened) })
    Object.assign(world.env, {
      WSL_DISTRO_NAME: 'Ubuntu',
      DISPLAY: ':99',
      PATH: `${world.env.PATH}:${world.folder}/windows`,
    })
    const running = world.cli()
    world.onDispose(() => running.child.kill())
    await until('the browser', () => existsSync(opened))
    const { port, token } = world.host()
    expect(read(opened)).toBe(`url.dll,FileProtocolHandler http://127.0.0.1:${port}/#token=${token}\n`)
  },
)

test('under WSL, only a repository on a Windows drive is warned of', () => {
  expect(['/mnt/c/code/shop', '/mnt/data/shop', '/home/user/shop'].map(wsl.files.warningAbout)).toEqual([
    expect.stringContaining('/mnt/c/code/shop is on a Windows drive'),
    undefined,
    undefined,
  ])
})

needsLinux('AppArmor')(
  'where AppArmor restricts user namespaces, one profile is offered for the window and the sandbox',
  async ({ world }) => {
    const [installed, loaded] = ['installed', 'loaded'].map((name) => join(world.folder, name))
    write(world.folder, {
      'ubuntu.mjs': `import fs from 'node:fs'
      const { readFileSync } = fs
      fs.readFileSync = (path, ...rest) => /apparmor_restrict/.test(path) ? '1\\n' : readFileSync(path, ...rest)
      process.getBuiltinModule('module').syncBuiltinESMExports()`,
      'bin/bwrap': '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2\nexit 1\n',
      'bin/sudo': `#!/bin/sh\ncase $1 in tee) cat > ${installed} ;; *) echo "$@" > ${loaded} ;; esac\n`,
    })
    Object.assign(world.env, {
      NODE_OPTIONS: `--import=${world.folder}/ubuntu.mjs`,
      PATH: `${world.folder}/bin:${world.env.PATH}`,
    })
    const { detail } = (await world.attempt('doctor')).json.find(({ name }) => name === 'sandbox')
    const [cause, command] = detail.split('\n')
    expect(cause).toContain('only to programs with an AppArmor profile')
    expect((await runProgram('sh', ['-c', command], { env: world.env })).status).toBe(0)
    const programs = [join(root, 'node_modules/electron/dist/electron'), process.execPath].map((path) =>
      path.slice(1),
    )
    expect(read(installed)).toContain(
      `profile coppice-local "/{${programs}}" flags=(unconfined) {\n  userns,\n}`,
    )
    expect(read(loaded)).toBe('apparmor_parser -r /etc/apparmor.d/coppice-local\n')
  },
)
