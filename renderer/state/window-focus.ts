import { create } from 'zustand'

/** Goes up each time the user comes back from another program, where they may have changed files or branches. */
export const useWindowFocusCount = create(() => 0)

addEventListener('focus', () => useWindowFocusCount.setState((count) => count + 1, true))
