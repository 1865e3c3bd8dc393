// The simple model that the property test holds Coppice to. A text file is a row of slots between lines that
// never change, so each slot that differs is exactly one hunk, and no diff is needed to know the right bytes.

export const SLOTS = 4

/** Each file keeps to its own two names, so that it can be told from the others after a rename. */
export const kinds = [
  { names: ['plain.txt', 'moved/plain.txt'], ending: '\n' },
  { names: ['deep/er/dos.bat', 'dos.bat'], ending: '\r\n' },
  { names: ['converted.crlf', 'a "b" *.crlf'], ending: '\r\n' },
  { names: ['-日本語\n.txt', "it's.txt"], ending: '\n', unended: true },
  { names: ['latin.txt', 'deep/latin.txt'], ending: '\n', encoding: 'latin1' },
  { names: ['picture.bin'], binary: true },
  { names: ['large.lfs'], binary: true },
  { names: ['deep/link'], link: true },
]

export const attributes = '* text=auto\n*.bat -text\n*.crlf text eol=crlf\n*.lfs filter=lfs -text\n'

export const anchor = (index, slot) => `#${index}-${slot}#`

export function bytesOf(index, { slots }) {
  const { ending, unended, encoding, binary, link } = kinds[index]
  if (binary || link) return Buffer.from(`${binary ? '\0' : ''}${slots[0].join('').repeat(5)}`)
  const fixed = (slot) => `é ${`${index}${slot} `.repeat(30)}${anchor(index, slot)}`
  const lines = [...slots.flatMap((lines, slot) => [fixed(slot), ...lines]), fixed(SLOTS)]
  return Buffer.from(lines.join(ending) + (unended ? '' : ending), encoding)
}

export const isText = (index) => kinds[index].ending !== undefined

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b)

/** The pending hunks of one file, in order. Each takes `to` one step toward `from`. */
export function hunksBetween(index, accepted, working) {
  if (same(accepted, working)) return []
  if (!accepted || !working || !isText(index)) return [(_to, from) => from]
  const renamed = accepted.name !== working.name || accepted.executable !== working.executable
  return [
    ...(renamed ? [(to, from) => ({ ...from, slots: to.slots })] : []),
    ...working.slots.flatMap((lines, slot) =>
      same(lines, accepted.slots[slot])
        ? []
        : (to, from) => ({ ...to, slots: to.slots.with(slot, from.slots[slot]) }),
    ),
  ]
}

/** What a listing of the worktree should be. */
export function listingOf(working) {
  return working
    .flatMap((file, index) =>
      file
        ? `${file.name} ${kinds[index].link ? 'link' : file.executable} ${bytesOf(index, file).toString('latin1')}`
        : [],
    )
    .sort()
}
