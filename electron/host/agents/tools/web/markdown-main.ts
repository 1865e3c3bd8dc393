// A worker. A large page takes seconds to convert, which the host must not wait for.
import { parentPort, workerData } from 'node:worker_threads'
import Turndown from 'turndown'

const { html, url }: { html: string; url: string } = workerData

interface Element {
  nodeName: string
  hasAttribute(name: string): boolean
  getAttribute(name: string): string | null
}

const NOT_CONTENT = /^(script|style|noscript|template|nav|footer|iframe|svg|button|select)$/i

const markdown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' })
  .addRule('title', { filter: 'title', replacement: (text) => `${text}\n\n` })
  .addRule('link', {
    filter: 'a',
    replacement(text, node) {
      const target = URL.parse((node as Element).getAttribute('href') ?? '#', url)
      return text.trim() && target?.protocol.startsWith('http') ? `[${text.trim()}](${target})` : text
    },
  })
  .addRule('image', { filter: 'img', replacement: (_, node) => (node as Element).getAttribute('alt') ?? '' })
  .addRule('pre', {
    filter: 'pre',
    replacement: (_, node) => `\n\n\`\`\`\n${node.textContent?.trimEnd()}\n\`\`\`\n\n`,
  })
  .addRule('cell', { filter: ['td', 'th'], replacement: (text) => ` ${text.trim().replace(/\n+/g, ' ')} |` })
  .addRule('row', {
    filter: 'tr',
    replacement(text, node) {
      const rule =
        node.firstElementChild?.nodeName === 'TH' && !node.previousElementSibling
          ? `|${' --- |'.repeat(node.children.length)}\n`
          : ''
      return `\n|${text}\n${rule}`
    },
  })
  .addRule('rows', { filter: ['thead', 'tbody'], replacement: (text) => text })
  .addRule('not content', {
    filter: (node: Element) => NOT_CONTENT.test(node.nodeName) || node.hasAttribute('hidden'),
    replacement: () => '',
  })
  .turndown(html)

parentPort?.postMessage(markdown)
