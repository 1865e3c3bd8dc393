import { resolve } from 'node:path'
import type { Command } from 'commander'
import type { HostClient } from '#shared/client.ts'
import type { Need } from '#shared/contract/repositories.ts'
import { invalidInput } from '#shared/problem.ts'
import { inert } from './output.ts'

export interface RepositoryOptions {
  repo?: string
  trust?: boolean
  on?: string
  registry?: string[]
  registries?: boolean
  login?: string[]
  copy?: string[]
  passEnv?: string[]
}

/** A path on another machine has nothing to do with the folder that the user is in. */
export const pathOn = (machine: string | undefined, typed: string) => (machine ? typed : resolve(typed))

export const another = (value: string, earlier: string[] = []) => [...earlier, value]

export const withNeeds = (command: Command) =>
  command
    .option('--registry <host>', 'let commands reach this registry too', another)
    .option('--no-registries', 'do not allow the package registries that the repository uses')
    .option(
      '--login <file>',
      "let commands read this file with a registry's login, such as ~/.npmrc",
      another,
    )
    .option('--copy <file>', 'copy this ignored file into each worktree, such as .env', another)
    .option('--pass-env <name>', 'pass this variable to commands', another)

export const inRepository = (command: Command) =>
  withNeeds(
    command
      .option('--repo <dir>', 'the repository (default: the one you are in)')
      .option('--trust', 'trust the repository, and allow the package registries that it uses'),
  )

export async function repositoryOf(client: HostClient, options: RepositoryOptions): Promise<string> {
  const { repo, trust, on, registries = true, registry, login, copy, passEnv } = options
  if (on && !repo) throw invalidInput(`Name the repository's folder on ${on} with --repo.`)
  const {
    id: repositoryId,
    trusted,
    warning,
  } = await client.repositories.add({ path: pathOn(on, repo ?? '.') })
  if (warning) process.stderr.write(inert(`Warning: ${warning}\n`))
  if (trust || (trusted && (!registries || (registry ?? login ?? copy ?? passEnv)))) {
    const needs = await client.repositories.needs({ repositoryId })
    const chosen = (offered: Need[], added: string[] = []) => [
      ...new Set([...offered.filter((need) => need.chosen).map(({ name }) => name), ...added]),
    ]
    await client.repositories.settleNeeds({
      repositoryId,
      registries: chosen(registries ? needs.registries : [], registry),
      noOtherRegistries: !registries,
      logins: chosen(
        needs.logins,
        login?.map((file) => (file.startsWith('~') ? file : pathOn(on, file))),
      ),
      files: chosen(needs.files, copy),
      variables: chosen(needs.variables, passEnv),
    })
  }
  if (trust) await client.repositories.setTrust({ repositoryId, trusted: true })
  return repositoryId
}
