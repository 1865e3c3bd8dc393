/** A pattern for the start of a line would also match inside CRLF, which is how forges store what is typed into them. */
export function prefixLines(text: string, prefix: string): string {
  return text.replaceAll('\r\n', '\n').replace(/^/gm, prefix)
}

export const blockQuote = (text: string) => prefixLines(text, '> ')
