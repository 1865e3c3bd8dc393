// The definition is read from the user's checkout and never from a worktree: it runs programs and mounts folders.

import { existsSync, globSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { type ParseError, parse } from 'jsonc-parser'
import { z } from 'zod'
import { CoppiceError } from '#shared/problem.ts'
import { lineAt } from '#shared/words.ts'
import { contains } from '../../../base/paths.ts'
import type { Layers } from '../../../base/settings/layers.ts'
import type { Checkout } from '../../../base/settings/settings.ts'
import { mayWaiveSandbox } from '../../policy/rules.ts'

const mount = z.union([z.string(), z.record(z.string(), z.string())])

/** Only what Coppice looks at. The rest is the Dev Container CLI's to read. */
const definition = z.looseObject({
  workspaceFolder: z.string().optional(),
  workspaceMount: z.string().optional(),
  mounts: z.array(mount).default([]),
  runArgs: z.array(z.string()).default([]),
  build: z.looseObject({ dockerfile: z.string().optional() }).optional(),
  dockerFile: z.string().optional(),
  dockerComposeFile: z.unknown().optional(),
})

type Definition = z.infer<typeof definition>

export function findDefinition({ path, trusted }: Checkout): string | undefined {
  if (!trusted) return undefined
  const usual = ['.devcontainer/devcontainer.json', '.devcontainer.json'].find((name) =>
    existsSync(join(path, name)),
  )
  const name = usual ?? globSync('.devcontainer/*/devcontainer.json', { cwd: path }).sort()[0]
  return name && join(path, name)
}

export function requireContainer(
  checkout: Checkout,
  settings: Layers,
): { file: string; definition: Definition } {
  const limitsHosts = (['chat.agent.allowedNetworkDomains', 'chat.agent.deniedNetworkDomains'] as const).some(
    (key) => settings.isLocked(key),
  )
  if (!mayWaiveSandbox(settings) || limitsHosts)
    throw new CoppiceError(
      'setting-locked',
      "Your administrator's policy keeps commands in Coppice's sandbox, so a Dev Container cannot be used.",
    )
  const file = findDefinition(checkout)
  if (!file)
    throw new CoppiceError('container-undefined', `${checkout.path} has no .devcontainer/devcontainer.json.`)
  const read = readDefinition(file)
  if (read.dockerComposeFile === undefined) return { file, definition: read }
  throw new CoppiceError(
    'container-compose',
    `${file} uses Docker Compose, whose volumes would mount your checkout and not the worktree. Coppice runs only a definition with an image or a Dockerfile.`,
  )
}

function readDefinition(file: string): Definition {
  const text = new TextDecoder().decode(readFileSync(file))
  const errors: ParseError[] = []
  const { data, error } = definition.safeParse(parse(text, errors, { allowTrailingComma: true }))
  if (data && !errors[0]) return data
  const fault = errors[0]
    ? `line ${lineAt(text, errors[0].offset)} is not valid JSON in UTF-8`
    : `${error?.issues[0]?.path.join('.') || 'the whole'} has the wrong type`
  throw new CoppiceError(
    'container-invalid',
    `In ${file}, ${fault}. Correct it in your checkout, then try again.`,
  )
}

export interface Bind {
  source: string
  target?: string
  readonly?: boolean
}

/** A mount is one line of CSV. */
function mountOption({ source, target = source, readonly }: Bind): string {
  const fields = ['type=bind', `source=${source}`, `target=${target}`, ...(readonly ? ['readonly'] : [])]
  return fields.map((field) => (/[",]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(',')
}

/** The definition, with the worktree where it would have had the checkout. */
export function forWorktree(given: Definition, checkout: string, worktree: string, binds: Bind[]) {
  const named = /(?:target|destination|dst)=([^,]+)/.exec(given.workspaceMount ?? '')?.[1]
  const isOfCheckout = /(?:source|src)=\$\{localWorkspaceFolder\}\/?(,|$)/.test(given.workspaceMount ?? '')
  const target =
    (isOfCheckout && named) || (named && given.workspaceFolder) || `/workspaces/${basename(checkout)}`
  const all = [{ source: join(worktree, '.git'), target: `${target}/.git`, readonly: true }, ...binds]
  return {
    ...given,
    workspaceMount: mountOption({ source: worktree, target }),
    workspaceFolder: given.workspaceFolder ?? target,
    mounts: given.mounts.map((one) => sparingCheckout(one, checkout)),
    runArgs: [...given.runArgs, ...all.flatMap((bind) => ['--mount', mountOption(bind)])],
  }
}

/** It is not moved to the worktree, where the agent could have put a link to any folder in its place. */
function sparingCheckout(given: z.infer<typeof mount>, checkout: string): z.infer<typeof mount> {
  const line =
    typeof given === 'string'
      ? given
      : Object.entries(given)
          .map(([key, value]) => `${key}=${value}`)
          .join(',')
  const source =
    /(?:source|src)=([^,]+)/.exec(line)?.[1]?.replace(/\$\{localWorkspaceFolder\}/, checkout) ?? ''
  const touches = source.startsWith('/') && (contains(checkout, source) || contains(source, checkout))
  return touches && !/,(readonly|ro)\b/.test(line) ? `${line},readonly` : given
}
