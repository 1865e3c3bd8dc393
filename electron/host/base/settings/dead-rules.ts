// Rules that have the right type and still could never match anything.
import { patternIn } from './permission-schema.ts'
import type { SettingValues } from './schema.ts'

export interface DeadRule {
  /** Within the setting's value. */
  path: (string | number)[]
  fault: string
  /** It only approves, so nothing is opened by going on without it. */
  harmless?: boolean
}

const HOME = /^(\$HOME|\$\{(HOME|env:HOME|userHome)\})(?=\/|$)/
const WORKSPACE = /^\$\{workspaceFolder\}(?=\/|$)/
const DOMAIN = /^(\*|(\*\.)?[^\s,;*.][^\s,;*]*)(:\*)?$/

export const isFileSystem = (key: string) => key.startsWith('chat.agent.sandbox.fileSystem.')

/** With the spellings of a shell and of VS Code turned into Coppice's. */
export const plainPath = (path: string) => path.trim().replace(HOME, '~').replace(WORKSPACE, '.')

function faultOfPath(path: string): string | undefined {
  if (/^\$[A-Z_]+(\/|$)|\$\{|^%\w+%|^~\w/.test(path))
    return `"${path}" is not expanded. Write a full path, or start it with ~/ or ./.`
  if (path.includes('\\')) return `Write "${path}" with / between folders, and nothing escaped.`
  if (/[,;:]\s*[~/]|\s~\//.test(path) && !path.includes('{'))
    return `"${path}" looks like several paths. Give each its own quotes, in a list.`
  return undefined
}

function deadPaths(lists: SettingValues['chat.agent.sandbox.fileSystem.linux']): DeadRule[] {
  return Object.entries(lists).flatMap(([name, paths]) =>
    paths.flatMap((path, index) => {
      const fault = faultOfPath(path)
      return fault ? { path: [name, index], fault, harmless: name.startsWith('allow') } : []
    }),
  )
}

const deadDomains = (domains: string[]): DeadRule[] =>
  domains.flatMap((domain, index) =>
    DOMAIN.test(domain.trim().replace(/^\w+:\/\/|\/.*$/g, ''))
      ? []
      : { path: [index], fault: `"${domain}" matches no host. Write one, as example.com or *.example.com.` },
  )

const deadCommands = (rules: SettingValues['chat.tools.terminal.autoApprove']): DeadRule[] =>
  Object.entries(rules)
    .filter(([name]) => patternIn(name) === 'unusable')
    .map(([name, rule]) => ({
      path: [name],
      fault: 'This pattern is invalid or matches the empty string.',
      harmless: (typeof rule === 'object' ? rule?.approve : rule) !== false,
    }))

const deadGlobs = (rules: SettingValues['chat.tools.edits.autoApprove']): DeadRule[] =>
  Object.entries(rules)
    .filter(([glob, approves]) => !approves && /^(\/|~\/|\$\{)|\/$/.test(glob))
    .map(([glob]) => ({
      path: [glob],
      fault: 'This matches no file. Write it from the root of the repository, as secrets/** or **/*.pem.',
    }))

const deadUrls = (rules: SettingValues['chat.tools.urls.autoApprove']): DeadRule[] =>
  Object.entries(rules)
    .filter(([pattern, rule]) => rule !== true && /^(\w+:\/\/)?(\.|[^/]*[\s,;])/.test(pattern))
    .map(([pattern]) => ({
      path: [pattern],
      fault: 'This matches no address. Write one, as https://example.com or *.example.com.',
    }))

const FINDERS: Record<string, (value: never) => DeadRule[]> = {
  'chat.agent.sandbox.fileSystem.linux': deadPaths,
  'chat.agent.sandbox.fileSystem.mac': deadPaths,
  'chat.agent.deniedNetworkDomains': deadDomains,
  'chat.tools.terminal.autoApprove': deadCommands,
  'chat.tools.edits.autoApprove': deadGlobs,
  'chat.tools.urls.autoApprove': deadUrls,
}

/** `value` has passed the key's schema. */
export const findDeadRules = (key: string, value: unknown) => FINDERS[key]?.(value as never) ?? []
