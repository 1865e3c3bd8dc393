import { MIMEType } from 'node:util'
import { fetch } from 'undici'
import { messageOf } from '#shared/problem.ts'
import { megabytes } from '#shared/words.ts'
import { createDispatcher } from '../../../base/network/dispatcher.ts'
import { networkAdvice } from '../../../base/network/proxy.ts'
import { publicLookup } from '../../../runtime/policy/public-lookup.ts'
import { ToolError } from '../tool.ts'

const TIMEOUT_MS = 30_000
const TEXT = /^text\/|json$|xml$|javascript$|yaml$/

export type Download = { redirect: string } | { text: string; isHtml: boolean } | 'local'

interface Options {
  mayBeLocal: boolean
  limit: number
  signal: AbortSignal
}

/** One request, which follows no redirect. Gives `local`, having sent nothing, if the name has a private address. */
export async function download(url: URL, { mayBeLocal, limit, signal }: Options): Promise<Download> {
  let refused = false
  const lookup = mayBeLocal
    ? undefined
    : publicLookup(() => {
        refused = true
      })
  const dispatcher = createDispatcher(lookup)
  try {
    const response = await fetch(url, {
      dispatcher,
      redirect: 'manual',
      headers: { accept: 'text/markdown, text/html;q=0.9, */*;q=0.5', 'user-agent': 'Coppice' },
      signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    })
    const redirect = response.headers.get('location')
    if (redirect && response.status >= 300 && response.status < 400) return { redirect }
    // Nothing that the server wrote goes into a message, since messages reach the model unreviewed.
    if (!response.ok) throw new ToolError(`The server answered with status ${response.status}.`)
    const type = new MIMEType(response.headers.get('content-type') ?? 'text/plain')
    if (!TEXT.test(type.essence)) throw new ToolError('It is not a page or a text file.')
    const chunks: Uint8Array[] = []
    let size = 0
    for await (const chunk of response.body ?? []) {
      size += chunk.length
      if (size > limit)
        throw new ToolError(`It is past the ${megabytes(limit)} limit in coppice.limits.fetchBytes.`)
      chunks.push(chunk)
    }
    const text = new TextDecoder(type.params.get('charset') ?? undefined).decode(Buffer.concat(chunks))
    return { text, isHtml: type.subtype.includes('html') }
  } catch (error) {
    if (refused) return 'local'
    if (error instanceof ToolError) throw error
    const { cause, code } = error as NodeJS.ErrnoException
    const name = (cause as NodeJS.ErrnoException | undefined)?.code ?? (typeof code === 'string' && code)
    throw new ToolError(
      `The request failed: ${name || messageOf(cause ?? error)}. ${networkAdvice(url, error) ?? ''}`.trim(),
    )
  } finally {
    await dispatcher.destroy()
  }
}
