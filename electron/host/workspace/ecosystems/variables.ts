// Which of the user's variables a project may want.
import { globSync } from 'node:fs'
import { join } from 'node:path'
import type { Environment } from '../../base/git/run.ts'
import { textOf } from './locations.ts'
import { isSecretName } from './redact.ts'
import type { FoundSettings } from './user-settings.ts'

export interface Variable {
  name: string
  /** Why it is offered. */
  note: string
  /** The user's set-up for this folder sets it, to a value too simple to be a secret. */
  isPlain: boolean
}

/** These say where the user's shell was, or belong to the program that loaded the rest. */
const OF_THE_SHELL = /^(PATH|HOME|PWD|OLDPWD|PORT|VIRTUAL_ENV\w*|_|GIT_\w+|(__)?(DIRENV|MISE)_\w+)$/

const OF_SERVICES = /(^|_)(DATABASE|REDIS|MONGO(DB)?|AMQP)_UR[LI]$|^PG(HOST|PORT|USER|PASSWORD|DATABASE)$/

/** Those that direnv or mise add in a folder, where `env` is the environment there. */
export const addedInFolder = (env: Environment) =>
  Object.keys(env).filter((name) => env[name] !== process.env[name] && !OF_THE_SHELL.test(name))

export function findVariables(checkout: string, env: Environment, settings: FoundSettings[]): Variable[] {
  const named = (file: string, pattern: RegExp) =>
    [...textOf(file).matchAll(pattern)].map(([, name = '']) => name)
  const sources: [string, string[]][] = [
    ['set for this folder', addedInFolder(env).filter((name) => !env[name]?.startsWith(checkout))],
    ...globSync('.env.{example,sample,template,dist}', { cwd: checkout }).map((file): [string, string[]] => [
      `named in ${file}`,
      named(join(checkout, file), /^(?:export +)?(\w+) *=/gm),
    ]),
    ['named in your tool settings', settings.flatMap(({ path }) => named(path, /\$\{(?:env\.)?(\w+)/g))],
    ['set in your shell', Object.keys(env).filter((name) => OF_SERVICES.test(name))],
  ]
  const found = sources.flatMap(([note, names], index) =>
    names.flatMap((name) => {
      const value = env[name]
      if (!value || OF_THE_SHELL.test(name)) return []
      const isSimple = /^([a-z]{1,16}|\d{1,5}|\w+:\/\/(localhost|127\.0\.0\.1)(:\d+)?[\w/]*)$/.test(value)
      return { name, note, isPlain: index === 0 && isSimple && !isSecretName(name) }
    }),
  )
  return [...Map.groupBy(found, ({ name }) => name).values()].flatMap(([first]) => first ?? [])
}
