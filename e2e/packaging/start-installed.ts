// `node e2e/packaging/start-installed.ts WINDOW COMMAND` tries an app that is already packaged, as it would ship.
import { tryInstalledApp } from '../support/installed-app.ts'
import { World } from '../support/world.ts'

const [window, command] = process.argv.slice(2)
const { DISPLAY, XAUTHORITY } = process.env
const world = await World.create()
Object.assign(world.env, { DISPLAY, XAUTHORITY })
try {
  console.log(await tryInstalledApp(world, [window, '--use-mock-keychain'], command))
} finally {
  await world.dispose()
}
