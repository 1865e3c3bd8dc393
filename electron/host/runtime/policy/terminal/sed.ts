import type { Word } from '../shell/syntax.ts'

// A bracket expression may hold the delimiter, which seds disagree about. Such a script is not plain.
const pattern = (end: string) =>
  String.raw`(?:\\.|\[\^?(?:\[:\w+:\]|(?!${end})[^\][\\\n])+\]|(?!${end})[^\\[\n])*`
const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|\+\d+|/${pattern('/')}/I?)`
const SUBSTITUTION = String.raw`s(?<end>[/|#,@:])${pattern('\\k<end>')}\k<end>(?:\\.|(?!\k<end>)[^\\\n])*\k<end>[gpiIm\d]*`
const STEP = String.raw` *(?:${ADDRESS}(?:,${ADDRESS})?)? *!? *(?:\{|(?:[pdq=nNDPhHgGx}]|${SUBSTITUTION}) *(?:;|(?=\})|$))`
const PLAIN_SCRIPT = new RegExp(`^(?:${STEP})+$`)

const PLAIN_OPTION = /^(-[nErsuz]+|--(quiet|silent|regexp-extended|null-data))$/
const IN_PLACE = /^(-[nErsuz]*i|--in-place=?)(\.\w+)?$/

const isOption = ({ text }: Word) => text.startsWith('-')

/** Whether sed only selects and substitutes: it runs nothing, and opens no file that its script names. */
export function isPlainSed(args: Word[]): boolean {
  const script = args.find((word) => !isOption(word))
  return (
    args.every(
      (word) =>
        word.kind !== 'unknown' &&
        (!isOption(word) || PLAIN_OPTION.test(word.text) || IN_PLACE.test(word.text)),
    ) &&
    script?.kind === 'literal' &&
    PLAIN_SCRIPT.test(script.text)
  )
}

export function editedInPlace(args: Word[]): Word[] {
  if (!args.some(({ text }) => /^(-[^-]*[iI]|--i)/.test(text))) return []
  return args.filter((word) => !isOption(word)).slice(1)
}
