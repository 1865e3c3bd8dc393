import { saveIfLong } from '../long-result.ts'
import { type ToolContext, ToolError } from '../tool.ts'

export function toUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href)
  const what = base ? 'It redirects to an address that' : text
  if (!url || !/^https?:$/.test(url.protocol))
    throw new ToolError(`${what} is not a full http or https address.`)
  if (url.username || url.password) throw new ToolError(`${what} has a login in it, which is never sent.`)
  return url
}

export async function cutToShare(content: string, shares: number, context: ToolContext): Promise<string> {
  const long = await saveIfLong(context, content, context.resultLimit / shares, 'md')
  return long
    ? `${long.head}\n[The middle is left out. All of the page is in ${long.file}]\n${long.tail}`
    : content
}
