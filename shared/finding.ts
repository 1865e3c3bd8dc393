/** One fact about a session's work. */
export interface Finding {
  tone: 'good' | 'bad' | 'warn' | 'plain'
  text: string
}
