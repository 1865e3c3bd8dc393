import { once } from 'node:events'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'
import { z } from 'zod'
import { programsFolder } from '../../../discovery/installation.ts'
import { isLocalHost } from '../../runtime/policy/network.ts'
import { defineTool, type ToolContext, ToolError } from './tool.ts'
import { download } from './web/download.ts'
import { cutToShare, toUrl } from './web/pages.ts'

const MOST_REDIRECTS = 10
const CONVERSION_MS = 30_000

export const fetchWebpage = defineTool({
  name: 'fetch_webpage',
  source: 'web',
  reference: 'fetch',
  kind: 'fetch',
  description:
    "Read web pages as Markdown. The requests come from the user's machine, so use curl for a server that you started.",
  input: z.object({ urls: z.array(z.string().min(1)).min(1).max(5) }),
  subject: (input) => input.urls.join(' '),
  async prepare(input, context) {
    const urls = input.urls.map((text) => toAddress(text))
    return {
      effect: { kind: 'url', url: urls[0] as URL },
      async run() {
        const pages = []
        for (const [index, url] of urls.entries()) {
          try {
            if (index > 0) await context.authorize({ kind: 'url', url })
            pages.push({ ok: true, text: await cutToShare(await read(url, context), urls.length, context) })
          } catch (error) {
            context.signal.throwIfAborted()
            if (!(error instanceof ToolError)) throw error
            pages.push({ ok: false, text: error.message })
          }
        }
        const output = pages.map(({ text }, index) => (urls.length > 1 ? `[${urls[index]}]\n${text}` : text))
        return { ok: pages.some(({ ok }) => ok), output: output.join('\n\n') }
      },
    }
  },
})

const toAddress = (text: string, base?: URL) => Object.assign(toUrl(text, base), { hash: '' })

/** `start` has been allowed. Each address after it is judged afresh. */
async function read(start: URL, { authorize, rules, signal }: ToolContext): Promise<string> {
  const limit = rules().settings.get('coppice.limits.fetchBytes')
  let url = start
  let mayBeLocal = isLocalHost(url.hostname)
  for (let redirects = 0; ; ) {
    const answer = await download(url, { mayBeLocal, limit, signal })
    if (answer === 'local') {
      await authorize({ kind: 'url', url, resolvesLocally: true })
      mayBeLocal = true
    } else if ('redirect' in answer) {
      if (++redirects > MOST_REDIRECTS) throw new ToolError(`It redirects more than ${MOST_REDIRECTS} times.`)
      url = toAddress(answer.redirect, url)
      await authorize({ kind: 'url', url })
      mayBeLocal = isLocalHost(url.hostname)
    } else {
      const content = answer.isHtml ? await toMarkdown(answer.text, url, signal) : answer.text
      await authorize({ kind: 'page', url, content })
      return content || 'The page has no text. It may need JavaScript.'
    }
  }
}

async function toMarkdown(html: string, url: URL, stop: AbortSignal): Promise<string> {
  const worker = new Worker(join(programsFolder, 'markdown.js'), { workerData: { html, url: url.href } })
  try {
    const [markdown] = await once(worker, 'message', {
      signal: AbortSignal.any([stop, AbortSignal.timeout(CONVERSION_MS)]),
    })
    return markdown
  } catch {
    throw new ToolError('The page is too large or too deeply nested to be turned into text.')
  } finally {
    void worker.terminate()
  }
}
