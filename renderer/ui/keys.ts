import type { KeyboardEvent } from 'react'

/** Enter, without Shift, and not the one that confirms an input method's text. */
export function isSubmitKey({ key, shiftKey, nativeEvent, keyCode }: KeyboardEvent): boolean {
  // Safari ends a composition before the Enter that confirms it, and marks that key with 229.
  return key === 'Enter' && !shiftKey && !nativeEvent.isComposing && keyCode !== 229
}
