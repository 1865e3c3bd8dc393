import { ImagePlus, X } from 'lucide-react'
import { useRef } from 'react'
import { invalidInput } from '#shared/problem.ts'
import { type Image, imageTypes } from '#shared/target.ts'
import { size } from '#shared/words.ts'
import {
  draftKeys,
  getDraft,
  setDraft,
  setJsonDraft,
  useDraftKeys,
  useJsonDraft,
} from '../../state/drafts.ts'
import { Button } from '../../ui/button.tsx'

/** Far above what a model takes. A larger request would break the connection to the host. */
const MOST_BYTES = 50 * 1024 * 1024

/** Each image is a draft of its own, so that typing does not send it again. The rest of its key is its place. */
const imagesOf = (draftKey: string) => `image.${draftKey}.`

const keysOf = (draftKey: string) =>
  draftKeys(imagesOf(draftKey))
    .map((place) => imagesOf(draftKey) + place)
    .sort()

let lastPlace = 0

export function addImages(draftKey: string, images: Image[]): void {
  for (const { mimeType, data } of images) {
    if (keysOf(draftKey).some((key) => getDraft(key).includes(`"${data}"`))) continue
    lastPlace = Math.max(lastPlace + 1, Date.now())
    setJsonDraft(imagesOf(draftKey) + lastPlace, { mimeType, data })
  }
}

/** Removes the draft's images, and returns them. */
export function takeImages(draftKey: string): Image[] {
  return keysOf(draftKey).map((key) => {
    const image: Image = JSON.parse(getDraft(key))
    setDraft(key, '')
    return image
  })
}

export const sourceOf = ({ mimeType, data }: Image) => `data:${mimeType};base64,${data}`

export async function attachImages(draftKey: string, files: File[]): Promise<void> {
  for (const file of files) {
    const mimeType = imageTypes.find((type) => type === file.type)
    if (!mimeType) throw invalidInput(`${file.name} is not a PNG, JPEG, GIF or WebP.`)
    if (file.size > MOST_BYTES) throw invalidInput(`${file.name} is over ${size(MOST_BYTES)}.`)
    const reader = new FileReader()
    await new Promise((onload, onerror) => Object.assign(reader, { onload, onerror }).readAsDataURL(file))
    const data = String(reader.result).replace(/^[^,]*,/, '')
    addImages(draftKey, [{ mimeType, data }])
  }
}

export function AttachButton({ onFiles }: { onFiles(files: File[]): void }) {
  const input = useRef<HTMLInputElement>(null)
  return (
    <>
      <input
        ref={input}
        hidden
        multiple
        type="file"
        accept={imageTypes.join()}
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])])
          target.value = ''
        }}
      />
      <Button
        variant="quiet"
        aria-label="Attach an image"
        title="Attach an image, or paste one"
        className="px-1.5!"
        onClick={() => input.current?.click()}
      >
        <ImagePlus aria-hidden size={13} />
        Image
      </Button>
    </>
  )
}

export function AttachedImages({ draftKey }: { draftKey: string }) {
  return (
    <div className="flex flex-wrap gap-2 px-3 pt-3 empty:hidden">
      {useDraftKeys(imagesOf(draftKey))
        .toSorted()
        .map((place, index) => (
          <AttachedImage key={place} imageKey={imagesOf(draftKey) + place} number={index + 1} />
        ))}
    </div>
  )
}

function AttachedImage({ imageKey, number }: { imageKey: string; number: number }) {
  const [image, setImage] = useJsonDraft<Image>(imageKey)
  if (!image) return null
  return (
    <div className="relative">
      <img
        alt={`Attachment ${number}`}
        src={sourceOf(image)}
        className="size-14 rounded-md border object-cover"
      />
      <button
        type="button"
        aria-label={`Remove attachment ${number}`}
        onClick={() => setImage()}
        className="absolute -top-1.5 -right-1.5 grid size-[18px] place-items-center rounded-full border bg-raised text-muted hover:text-ink"
      >
        <X size={11} />
      </button>
    </div>
  )
}
