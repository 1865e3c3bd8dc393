import { memo } from 'react'
import ReactMarkdown, { type Components } from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { asFileReference } from '#shared/file-references.ts'
import { ExternalLink } from '../../ui/external-link.tsx'
import { FileLink, FileOpeners } from '../../ui/file-link.tsx'
import { FencedCode } from './fenced-code.tsx'

const components: Components = {
  a({ href = '', children }) {
    // No link inside a link.
    const label = <FileOpeners value={undefined}>{children}</FileOpeners>
    const place = asFileReference(href.replaceAll('%20', ' '))
    return (
      <FileLink place={place} otherwise={<ExternalLink href={href}>{label}</ExternalLink>}>
        {label}
      </FileLink>
    )
  },
  code: ({ className, children }) => (
    <FileLink place={asFileReference(`${children}`)}>
      <code className={className}>{children}</code>
    </FileLink>
  ),
  pre({ node }) {
    const [code] = node?.children ?? []
    if (code?.type !== 'element') return null
    const text = code.children.map((part) => (part.type === 'text' ? part.value : '')).join('')
    const language = /language-(\S+)/.exec(`${code.properties.className}`)?.[1]?.toLowerCase()
    return <FencedCode text={text.replace(/\n$/, '')} language={language} />
  },
  // Loading an image would tell its server whatever the agent put in the address.
  img: ({ src, alt }) => <ExternalLink href={src}>[image: {alt}]</ExternalLink>,
  input: ({ checked }) => <span>{checked ? '☑' : '☐'}</span>,
}

const plugins = [remarkGfm]

export const Markdown = memo(function Markdown({ text }: { text: string }) {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={plugins} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  )
})
