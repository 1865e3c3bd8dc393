import { z } from 'zod'
import type { ToolResult } from '#shared/events.ts'
import { saveImage } from '../../base/store/images.ts'
import { explainFailure } from '../../extensions/browser/failures.ts'
import { findBrowser } from '../../extensions/browser/find-browser.ts'
import type { RunningBrowser } from '../../extensions/browser/launch.ts'
import type { Tab } from '../../extensions/browser/tab.ts'
import { defineTool, type PreparedCall, type Tool, type ToolContext, ToolError } from './tool.ts'
import { cutToShare, toUrl } from './web/pages.ts'

const common = {
  source: 'browser',
  kind: 'browser',
  isOffered: ({ settings }) => findBrowser(settings) !== undefined,
} satisfies Partial<Tool>

const element = z.string().min(1).describe('Its ref in the outline, such as e5, or a CSS selector.')

const find = ({ page }: Tab, name: string) =>
  page.locator(/^(f\d+)?e\d+$/.test(name) ? `aria-ref=${name}` : `css=${name}`)

async function outlineOf({ page }: Tab): Promise<string> {
  // Together, since only the snapshot has a time limit.
  const [title, outline] = await Promise.all([page.title(), page.ariaSnapshot({ mode: 'ai' })])
  return `${page.url()} ${title}\n${outline}`
}

/** `look` gives what the model is told. A page from outside the sandbox is reviewed first, as a fetched one is. */
function browse(context: ToolContext, look: (browser: RunningBrowser) => Promise<string>, opens = false) {
  const { browsers, session, authorize, signal } = context
  return browsers.use(session.id, { opens, signal }, async (browser): Promise<ToolResult> => {
    const { page, notes } = browser.tab
    const text = await look(browser).catch(async (error) => {
      signal.throwIfAborted()
      const noted = [...notes]
      notes.clear()
      if (error instanceof ToolError) throw error
      if (!(await browser.tab.isStuck())) throw new ToolError([explainFailure(error), ...noted].join('\n'))
      await browser.close()
      throw new ToolError('The page has stopped answering, as in an endless loop, so the browser was closed.')
    })
    const content = await cutToShare([text, ...notes].join('\n'), 1, context)
    notes.clear()
    for (const address of new Set(page.frames().map((frame) => frame.url()))) {
      const url = URL.parse(address.replace(/^blob:/, ''))
      if (url?.protocol.startsWith('http') && !(await browsers.passageOf(session.id).effectOf(url)).contained)
        await authorize({ kind: 'page', url, content })
    }
    return { ok: true, output: content }
  })
}

async function acting(context: ToolContext, action: (tab: Tab) => Promise<unknown>): Promise<PreparedCall> {
  const look = async ({ tab }: RunningBrowser) => {
    await tab.act(context.authorize, context.signal, () => action(tab))
    return outlineOf(tab)
  }
  return { effect: { kind: 'none' }, run: () => browse(context, look) }
}

const openPage = defineTool({
  ...common,
  name: 'open_browser_page',
  reference: 'openBrowserPage',
  description:
    'Open a page in your browser and get its outline. localhost reaches the servers that you started.',
  input: z.object({ url: z.string().min(1) }),
  subject: ({ url }) => url,
  async prepare({ url }, context) {
    const filter = context.browsers.passageOf(context.session.id)
    const effect = await filter.effectOf(toUrl(url))
    const look = async ({ tab, proxy }: RunningBrowser) => {
      // What was approved for the last page is closed to this one, and the other way round.
      await tab.page.goto('about:blank')
      filter.forget()
      proxy.dropConnections()
      tab.messages.length = 0
      await tab.open(effect, context.authorize, context.signal)
      return outlineOf(tab)
    }
    return { effect, run: () => browse(context, look, true) }
  },
})

const readPage = defineTool({
  ...common,
  name: 'read_page',
  reference: 'readPage',
  description: "Get the browser page's outline as it now is.",
  input: z.object({}),
  subject: () => 'read the page',
  prepare: async (_, context) => ({
    effect: { kind: 'none' },
    run: () => browse(context, ({ tab }) => outlineOf(tab)),
  }),
})

const clickElement = defineTool({
  ...common,
  name: 'click_element',
  reference: 'clickElement',
  description: 'Click on the browser page.',
  input: z.object({ element }),
  subject: (input) => `click ${input.element}`,
  prepare: (input, context) =>
    acting(context, (tab) => find(tab, input.element).click({ noWaitAfter: true })),
})

const typeInPage = defineTool({
  ...common,
  name: 'type_in_page',
  reference: 'typeInPage',
  description: 'Set the text of a field on the browser page, or choose an option.',
  input: z.object({
    element,
    text: z.string(),
    submit: z.boolean().optional().describe('Then press Enter.'),
  }),
  subject: (input) => `type "${input.text}" in ${input.element}`,
  prepare: ({ text, submit, ...input }, context) =>
    acting(context, async (tab) => {
      const field = find(tab, input.element)
      const isList = await field.evaluate((node) => node.tagName === 'SELECT')
      await (isList ? field.selectOption(text) : field.fill(text))
      if (submit) await field.press('Enter', { noWaitAfter: true })
    }),
})

const screenshotPage = defineTool({
  ...common,
  name: 'screenshot_page',
  reference: 'screenshotPage',
  description: 'See the browser page, scrolled to an element if you name one.',
  input: z.object({ element: element.optional() }),
  subject: (input) => `screenshot ${input.element ?? ''}`.trim(),
  prepare: async (input, context) => ({
    effect: { kind: 'none' },
    async run() {
      const images: string[] = []
      const result = await browse(context, async ({ tab }) => {
        if (input.element) await find(tab, input.element).scrollIntoViewIfNeeded()
        const data = (await tab.page.screenshot()).toString('base64')
        images.push(saveImage(context.workspace.folders, { mimeType: 'image/png', data }))
        return outlineOf(tab)
      })
      return { ...result, images }
    },
  }),
})

const readConsole = defineTool({
  ...common,
  name: 'read_console',
  reference: 'readConsole',
  description: "Get the browser page's console messages and errors.",
  input: z.object({}),
  subject: () => 'read the console',
  prepare: async (_, context) => ({
    effect: { kind: 'none' },
    run: () => browse(context, async ({ tab }) => tab.messages.join('\n') || 'The console is empty.'),
  }),
})

export const browserTools = [openPage, readPage, clickElement, typeInPage, screenshotPage, readConsole]
