/** Thirty numbered lines, with those in `changes` replaced. */
export const numbered = (changes = {}, ending = '\n') =>
  Array.from({ length: 30 }, (_, index) => `${changes[index + 1] ?? `line ${index + 1}`}${ending}`).join('')
