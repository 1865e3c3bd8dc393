import { hash } from 'node:crypto'
import { setInterval as every } from 'node:timers/promises'
import { CoppiceError, invalidInput, messageOf } from '#shared/problem.ts'
import {
  createFromTemplate,
  deleteFile,
  saveText,
  standsAlone,
} from '../../extensions/customizations/editing.ts'
import { readCustomization } from '../../extensions/customizations/files.ts'
import { removePlugin } from '../../extensions/customizations/plugins.ts'
import { importProfile } from '../../extensions/customizations/vscode-profile.ts'
import { diagnose, installPlugin, nestedIn, previewPlugin, survey } from '../doctor/survey.ts'
import { type ApiContext, api, checkoutOf } from './implementer.ts'

const LOOK_EVERY_MS = 1500

/** Only a file that is listed can be read or written here. */
async function originOf(context: ApiContext, input: { repositoryId?: string; path: string }) {
  const checkout = checkoutOf(context, input)
  const origin = context.customizations.of(checkout).sources.get(input.path)?.origin
  if (origin) return origin
  if (checkout && (await nestedIn(checkout, context.settings)).some(({ path }) => path === input.path))
    return { scope: 'repository' as const, root: checkout.path }
  throw new CoppiceError(
    'customization-not-found',
    `${input.path} is not a customization file, or is no longer there.`,
  )
}

async function open(context: ApiContext, input: { repositoryId?: string; path: string }) {
  const origin = await originOf(context, input)
  try {
    const text = readCustomization(
      input.path,
      origin,
      context.settings.get('coppice.limits.customizationBytes'),
    )
    // Saving what could not be decoded would lose it.
    const editable = ['repository', 'user'].includes(origin.scope) && !text.includes('\uFFFD')
    return { text: text.replaceAll('\r\n', '\n'), editable, deletable: editable && standsAlone(input.path) }
  } catch (error) {
    throw new CoppiceError('customization-unreadable', messageOf(error))
  }
}

/** Tells every window to read its agents and commands again. */
function announcing<Result>({ rules }: ApiContext, result: Result): Result {
  rules.emit('changed')
  return result
}

export const customizations = {
  list: api.customizations.list.handler(({ context, input }) => survey(context, checkoutOf(context, input))),
  watch: api.customizations.watch.handler(async function* ({ context, input, signal }) {
    const stamp = () =>
      hash(
        'sha1',
        JSON.stringify(
          [...context.customizations.of(checkoutOf(context, input)).sources].map(([path, { document }]) => [
            path,
            document.text,
            document.faults,
          ]),
        ),
      )
    let last = stamp()
    yield last
    for await (const _ of every(LOOK_EVERY_MS)) {
      if (signal?.aborted) return
      const now = stamp()
      if (now !== last) yield announcing(context, now)
      last = now
    }
  }),
  read: api.customizations.read.handler(({ context, input }) => open(context, input)),
  check: api.customizations.check.handler(async ({ context, input }) =>
    (await diagnose(context, context.customizations.of(checkoutOf(context, input), input))).filter(
      ({ path }) => path === input.path,
    ),
  ),
  write: api.customizations.write.handler(async ({ context, input }) => {
    if (!(await open(context, input)).editable) throw invalidInput('This file cannot be changed here.')
    return announcing(context, saveText(input.path, input.text, input.expected))
  }),
  remove: api.customizations.remove.handler(async ({ context, input }) => {
    if (!(await open(context, input)).deletable) throw invalidInput('This file cannot be deleted here.')
    return announcing(context, deleteFile(input.path, input.expected))
  }),
  create: api.customizations.create.handler(({ context, input }) =>
    announcing(
      context,
      createFromTemplate(input.kind, input.name, context.layout, checkoutOf(context, input)?.path),
    ),
  ),
  importProfile: api.customizations.importProfile.handler(async ({ context }) =>
    announcing(context, await importProfile(context.layout)),
  ),
}

export const plugins = {
  inspect: api.plugins.inspect.handler(({ context, input }) => previewPlugin(context, input.source)),
  install: api.plugins.install.handler(async ({ context, input }) =>
    announcing(context, await installPlugin(context, input.ticket)),
  ),
  remove: api.plugins.remove.handler(async ({ context, input }) => {
    for (const item of context.customizations.of().items)
      if (item.kind === 'mcp-server' && item.plugin === input.name) await context.mcp.forget(item)
    return announcing(context, await removePlugin(context.layout, input.name))
  }),
}
