import { spawnSync } from 'node:child_process'
import { Command } from 'commander'
import type { HostClient } from '#shared/client.ts'
import { cloudTargets } from '#shared/cloud.ts'
import { CoppiceError } from '#shared/problem.ts'
import { loginWords, type Target } from '#shared/target.ts'
import { HOST_TERMINALS } from '#shared/terminal.ts'
import { withHost } from '../action.ts'
import { first } from '../first.ts'
import { failing, type Outcome, table } from '../output.ts'

const LAST_OUTPUT_MS = 200

async function listTargets(client: HostClient): Promise<Target[]> {
  return (await first(await client.host.watch()))?.targets ?? []
}

export async function targetNames(client: HostClient): Promise<string[]> {
  return [
    'local',
    ...(await listTargets(client)).map(({ id }) => id),
    ...cloudTargets.map(({ word }) => word),
  ]
}

async function describeTargets(client: HostClient): Promise<Outcome> {
  const found = await listTargets(client)
  const rows = found.map(({ id, program, package: spec, login }) => [
    id,
    program ?? (spec ? `not installed: coppice install ${id}` : 'its program is missing'),
    login ? loginWords[login].toLowerCase() : '',
  ])
  return {
    json: found,
    text: table([
      ['local', "Coppice's own agent"],
      ...rows,
      ...cloudTargets.map(({ word, name }) => [word, name]),
    ]),
  }
}

export const targets = new Command('targets')
  .description("list the agents that a session can run, or one agent's models, modes and commands")
  .argument('[target]')
  .action(
    withHost(async ({ client, id: target }) => {
      if (!target) return describeTargets(client)
      const offer = await client.targets.offer({ target })
      const rows = [
        ...offer.options.map(({ id, choices }) => [
          id,
          choices.flatMap(({ value }) => value || []).join(', '),
        ]),
        ['commands', offer.commands.map(({ name }) => `/${name}`).join(', ')],
      ]
      return { json: offer, text: table(rows) }
    }),
  )

export const install = new Command('install')
  .description("install an agent program into Coppice's data folder")
  .argument('<target>')
  .action(
    withHost(async ({ client, id: target }) => {
      const { id: terminalId } = await client.targets.install({ target })
      const showing = new AbortController()
      const output = await client.terminals.attach(
        { id: HOST_TERMINALS, terminalId },
        { signal: showing.signal },
      )
      const shown = (async () => {
        for await (const text of output) process.stderr.write(text)
      })().catch(() => {})
      let status: number | undefined
      for await (const terminals of await client.terminals.watch({ id: HOST_TERMINALS })) {
        const terminal = terminals.find(({ id }) => id === terminalId)
        status = terminal?.exitCode
        if (!terminal?.running) break
      }
      setTimeout(() => showing.abort(), LAST_OUTPUT_MS)
      await shown
      if (status !== 0)
        throw new CoppiceError('install-failed', `npm could not install ${target}. Its output says why.`)
      return { ...(await describeTargets(client)), text: '' }
    }),
  )

export const login = new Command('login')
  .description("sign in to an agent for Coppice's sessions, with the agent's own program")
  .argument('<target>')
  .action(
    withHost(async ({ client, id }) => {
      const target = (await listTargets(client)).find((one) => one.id === id.toLowerCase())
      if (!target?.loginCommand)
        throw new CoppiceError(
          'no-login-command',
          target?.package
            ? `${target.name} is not installed. Run \`coppice install ${target.id}\` first.`
            : `Coppice knows no sign-in for ${id}.`,
        )
      const { status } = spawnSync(target.loginCommand, { shell: true, stdio: ['inherit', 2, 2] })
      await client.targets.refresh()
      const outcome = { json: { ok: status === 0 }, text: '' }
      const message = `The sign-in to ${target.name} did not finish.`
      return status === 0 ? outcome : failing(outcome, { code: 'login-failed', message })
    }),
  )

export const logout = new Command('logout')
  .description("remove the login that Coppice's sessions have for an agent")
  .argument('<target>')
  .action(
    withHost(async ({ client, id: target }) => {
      await client.targets.signOut({ target })
      return { json: { ok: true }, text: `Coppice is signed out of ${target}.` }
    }),
  )
