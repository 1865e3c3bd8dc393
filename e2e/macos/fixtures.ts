import { ignoresCase } from '../../electron/host/base/paths.ts'
import { test as base } from '../support/fixtures.ts'
import { isEmulated, onMac } from '../support/system.ts'

/** On a disk that ignores case, with a space in the home folder's path, and with the data folder where it is by default. */
export const test = base.extend({
  places: { ...(isEmulated && { under: '/Users' }), home: 'Test User', data: '.coppice' },
  onMac: [
    async ({ world }, use) => {
      if (!onMac) throw new Error('Run this on a Mac, or through scripts/on-emulated-mac.js.')
      delete world.env.COPPICE_HOME
      await use(true)
    },
    { auto: true },
  ],
})

export const ignoringCase = (name, body) =>
  test(name, ({ world, skip }) => {
    skip(!ignoresCase(world.home), 'It needs a disk that ignores case.')
    return body({ world })
  })
