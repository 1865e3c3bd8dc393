import { join } from 'node:path'
import { root } from './world.ts'

export const PIXEL = {
  mimeType: 'image/png',
  data: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
}

/** Adds the target `puppet`: an agent of the user's own, which runs the last line of a message as JavaScript. */
export function usePuppet(world, setting = {}, ...args) {
  const command = ['node', join(root, 'e2e/support/puppet-agent.mjs'), ...args]
  world.settings({ 'coppice.targets': { puppet: { command, env: { PUPPET_HOME: '{home}' }, ...setting } } })
}

/** The message that has the puppet call `act` with its means and `values`. */
export const acting = (act, ...values) => `Do this\n!${JSON.stringify({ act: `${act}`, values })}`

export const puppetSession = (world, repository, message, options) =>
  world.session(repository, [], { target: 'puppet', task: message, ...options })
