import { useState } from 'react'
import { type Problem, toProblem } from '#shared/problem.ts'

/** Tracks something that the user set off: whether it is under way, and why it last failed. */
export function useAction(onFailure?: (error: unknown) => void) {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false })
  async function run(work: () => Promise<unknown>): Promise<void> {
    setState({ busy: true })
    try {
      await work()
      setState({ busy: false })
    } catch (error) {
      setState({ busy: false, problem: toProblem(error) })
      onFailure?.(error)
    }
  }
  return { ...state, run }
}
