import type { Reference } from '#shared/attachments.ts'
import { asFileReference } from '#shared/file-references.ts'
import { count } from '#shared/words.ts'
import { classes } from '../../ui/classes.ts'
import { CodeBlock, WithCode } from '../../ui/code.tsx'
import { Disclosure } from '../../ui/disclosure.tsx'
import { FileLink } from '../../ui/file-link.tsx'
import { OpenLink } from '../files/open-link.tsx'
import { MemoryLink } from '../memory/memory-dialogs.tsx'
import { SavedImages } from './saved-images.tsx'

export function References({ references, sessionId }: { references: Reference[]; sessionId: string }) {
  const failed = references.filter((reference) => reference.failed)
  const used = references.filter((reference) => !reference.failed)
  return (
    <div className="space-y-1.5">
      {used.length > 0 && (
        <Disclosure summary={`Used ${count(used.length, 'reference')}`}>
          <ul aria-label="References" className="space-y-1.5">
            {[...new Map(used.map((one) => [one.label, one])).values()].map(
              ({ label, text, memory, images }) => {
                const name = (
                  <code className={classes('truncate text-xs text-ink', !text && 'pl-[18px]')}>{label}</code>
                )
                return (
                  <li key={label} className={classes(!text && 'flex', memory && 'pl-[18px]')}>
                    {memory ? (
                      <MemoryLink path={memory} sessionId={sessionId} />
                    ) : text ? (
                      <Disclosure summary={name} beside={<OpenLink name={label} />}>
                        <CodeBlock>{text}</CodeBlock>
                        <SavedImages sessionId={sessionId} names={images} />
                      </Disclosure>
                    ) : (
                      <FileLink place={asFileReference(label)}>{name}</FileLink>
                    )}
                  </li>
                )
              },
            )}
          </ul>
        </Disclosure>
      )}
      {failed.map(({ label, text }) => (
        <p key={label} className="text-xs break-words text-warn">
          <code>{label}</code> was left out. <WithCode>{text ?? ''}</WithCode>
        </p>
      ))}
    </div>
  )
}
