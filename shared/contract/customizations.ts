import { eventIterator, type } from '@orpc/contract'
import { z } from 'zod'
import {
  type Customized,
  type Diagnostic,
  kinds,
  type Plugin,
  type PluginChoices,
  type PluginPreview,
} from '../customization.ts'
import type { LogLine, RegistryEntry, ServerStatus } from '../mcp.ts'
import type { Image } from '../target.ts'
import { byRepository, onPicked } from './routes.ts'

/** With no repository, there are only the user's own and those of plugins. */
const where = z.object({ repositoryId: z.string().optional() })
const file = where.extend({ path: z.string() })
const object = z.record(z.string(), z.unknown())

export const customizations = {
  list: byRepository.input(where).output(type<Customized>()),
  /** Yields at once, and whenever the list may have changed. */
  watch: byRepository.input(where).output(eventIterator(type<string>())),
  read: byRepository.input(file).output(type<{ text: string; editable: boolean; deletable: boolean }>()),
  /** What would be wrong with the file if it had this text. */
  check: byRepository.input(file.extend({ text: z.string() })).output(type<Diagnostic[]>()),
  write: byRepository.input(file.extend({ text: z.string(), expected: z.string() })).output(type<void>()),
  /** Refused if the file no longer has the `expected` text. */
  remove: byRepository.input(file.extend({ expected: z.string() })).output(type<void>()),
  /** From a template, in the repository's checkout or with none, as the user's own. Returns its path. */
  create: byRepository.input(where.extend({ kind: z.enum(kinds), name: z.string() })).output(type<string>()),
  importProfile: onPicked.output(type<string[]>()),
}

export const plugins = {
  /** `source` is a folder or a git URL. Nothing of it runs. */
  inspect: onPicked
    .input(z.object({ source: z.string().trim().min(1, 'Give a folder or a git URL.') }))
    .output(type<PluginPreview | PluginChoices>()),
  install: onPicked.input(z.object({ ticket: z.string() })).output(type<Plugin>()),
  remove: onPicked.input(z.object({ name: z.string() })).output(type<void>()),
}

/** `path` tells an agent's own server from another with its name. */
const server = z.object({ repositoryId: z.string(), name: z.string(), path: z.string().optional() })

export type ServerAddress = z.infer<typeof server>

export const serverActions = [
  'start',
  'stop',
  'restart',
  'reset',
  'forget',
  'enable',
  'disable',
  'trust',
] as const

export type ServerAction = (typeof serverActions)[number]

export type ListedServer = ServerStatus & { path: string }

export const mcp = {
  /** A repository's servers, and again whenever they change. */
  watch: byRepository
    .input(z.object({ repositoryId: z.string() }))
    .output(eventIterator(type<ListedServer[]>())),
  /** How many are running. */
  running: onPicked.output(eventIterator(type<number>())),
  /** `reset` drops its cached tools, and `forget` its trust, inputs and sign-in. A start lasts until its questions are answered. */
  act: byRepository.input(server.extend({ action: z.enum(serverActions) })).output(type<ListedServer>()),
  answer: onPicked
    .input(z.object({ questionId: z.string(), allow: z.boolean(), input: object.optional() }))
    .output(type<void>()),
  /** With the checkout as its root. */
  call: byRepository
    .input(server.extend({ tool: z.string(), input: object }))
    .output(type<{ ok: boolean; text: string; images: Image[] }>()),
  log: byRepository.input(server).output(type<LogLine[]>()),
  /** Values for an argument of a prompt or a template. None, if the server cannot run unasked. */
  complete: byRepository
    .input(
      server.extend({
        ref: z.union([
          z.object({ type: z.literal('ref/prompt'), name: z.string() }),
          z.object({ type: z.literal('ref/resource'), uri: z.string() }),
        ]),
        argument: z.string(),
        values: z.record(z.string(), z.string()),
      }),
    )
    .output(type<string[]>()),
  search: onPicked.input(z.object({ query: z.string() })).output(type<RegistryEntry[]>()),
  /** To the repository's .vscode/mcp.json or with none, to the user's. Returns the path. */
  add: byRepository
    .input(
      where.extend({ name: z.string().trim().min(1), server: object, inputs: z.array(object).default([]) }),
    )
    .output(type<string>()),
}
