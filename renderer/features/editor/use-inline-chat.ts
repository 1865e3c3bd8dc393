import { useEffect, useMemo, useRef, useState } from 'react'
import { hasCode, type Replacement, splitText, unfenced } from '#shared/editor.ts'
import { followLines } from '#shared/line-diff.ts'
import { type Problem, toProblem } from '#shared/problem.ts'
import type { LineRange } from '#shared/review.ts'
import { getDraft, setDraft, useDraft, useJsonDraft } from '../../state/drafts.ts'
import { openFile } from '../../state/file-tabs.ts'
import { host } from '../../state/host-state.ts'
import { discardDraft } from '../drafts/discard.ts'
import { disposing, documentIn, type Editing } from './editing.ts'
import { applyReplacement, selectedLines } from './line-edits.ts'
import { useProposal } from './use-proposal.ts'

/** An instruction asks for new lines. */
export type Wish = { instruction: string } | 'explain' | 'tests'

interface Chat extends Omit<Replacement, 'after'> {
  /** The text that `start` counts in. */
  file: string[]
  wish?: Wish
  busy?: boolean
  after?: string[]
  explanation?: string
  problem?: Problem
  /** Closed with Escape. It comes back when inline chat is next opened. */
  isPutAway?: boolean
}

const instructionOf = (wish?: Wish) => (typeof wish === 'object' ? wish.instruction : undefined)

/** Where the chat's lines now begin, as the user or the agent may change the file meanwhile. */
function useFollowing({ model }: Editing, chat?: Chat): number | undefined {
  const { file, start = 1, before } = chat ?? {}
  const [edits, setEdits] = useState(0)
  useEffect(
    () => file && disposing([model.onDidChangeContent(() => setEdits((count) => count + 1))]),
    [model, file],
  )
  // biome-ignore lint/correctness/useExhaustiveDependencies: each edit may move them
  return useMemo(() => {
    if (!file || !before || model.isDisposed()) return undefined
    return followLines(file, model.getLinesContent(), { start, count: before.length })
  }, [model, file, start, before, edits])
}

/** One conversation about some lines. The text changes only when the user accepts. */
export function useInlineChat(editing: Editing) {
  const { id, path, view, model } = editing
  const key = `inline-chat.${id}.${path}`
  const typedKey = `instruction.${id}.${path}`
  const [kept, keep] = useJsonDraft<Chat>(key)
  const [typed, setTyped] = useDraft(typedKey)
  // An answer becomes the draft only once it is whole.
  const [arriving, setArriving] = useState<Chat>()
  const chat = arriving ?? (kept?.isPutAway ? undefined : kept)
  function setChat(next?: Chat) {
    if (!next?.busy) keep(next)
    setArriving(next?.busy ? next : undefined)
  }
  const [openings, setOpenings] = useState(0)
  const served = useRef(0)
  const request = useRef<AbortController>(undefined)
  useEffect(() => () => request.current?.abort(), [])
  const start = useFollowing(editing, chat)
  const proposal = chat?.after && start ? { start, before: chat.before, after: chat.after } : undefined
  useProposal(editing, proposal, chat?.busy)

  async function ask(about: Chat, wish: Wish) {
    request.current?.abort()
    request.current = new AbortController()
    const { signal } = request.current
    const update = (change: Partial<Chat>) =>
      signal.aborted || setChat({ ...about, wish, problem: undefined, ...change })
    // A second instruction works on what the first one gave.
    const lines = about.after?.length ? about.after : about.before
    const text = documentIn(editing)
      .text.split('\n')
      .toSpliced(about.start - 1, about.before.length, ...lines)
      .join('\n')
    const target = { ...documentIn(editing), text, lines: { start: about.start, count: lines.length } }
    const read = (reply: string) =>
      wish === 'explain' || !hasCode(reply)
        ? { explanation: reply }
        : { after: splitText(unfenced(reply).replaceAll('\r\n', '\n')) }
    keep(about)
    update({ busy: true })
    try {
      const { assist } = host()
      if (wish === 'tests') {
        const { path, code } = await assist.writeTests(target, { signal })
        setChat(undefined)
        return openFile(id, { path, append: code })
      }
      let reply = ''
      for await (const piece of await (wish === 'explain'
        ? assist.explain(target, { signal })
        : assist.rewrite({ ...target, ...wish }, { signal }))) {
        reply += piece
        update({ ...read(reply), busy: true })
      }
      if (!reply.trim()) throw new Error('The model gave an empty answer. Try again.')
      update(read(reply))
      if (!signal.aborted && getDraft(typedKey) === instructionOf(wish)) setDraft(typedKey, '')
    } catch (error) {
      update({ problem: toProblem(error) })
    }
  }

  function close(left?: Chat) {
    request.current?.abort()
    setChat(left)
    view.focus()
  }

  return {
    chat,
    start,
    /** True once for each time that the user has asked for the box. */
    takeOpening() {
      const isNew = served.current !== openings
      served.current = openings
      return isNew
    },
    hasChange: proposal !== undefined && proposal.after.join('\n') !== proposal.before.join('\n'),
    /** The instruction stays in its draft until it is answered. */
    typed: chat?.busy && typed === instructionOf(chat.wish) ? '' : typed,
    setTyped,
    hasProposalPutAway: !chat && kept?.after !== undefined,
    putAway: () => close(kept?.after && { ...kept, isPutAway: true }),
    discard() {
      if (kept?.after) discardDraft(key, 'Discarded the proposed change.')
      close()
    },
    open(
      wish?: Wish,
      lines: LineRange = selectedLines(view) ?? { start: view.getPosition()?.lineNumber ?? 1, count: 1 },
    ) {
      const file = model.getLinesContent()
      const about = {
        file,
        start: lines.start,
        before: file.slice(lines.start - 1, lines.start - 1 + lines.count),
      }
      setOpenings(openings + 1)
      // With nothing new to talk about, the keys only lead back to the box.
      if (chat && start && !wish && !selectedLines(view) && (chat.after || chat.busy)) return
      if (kept?.isPutAway && !wish && !selectedLines(view)) return keep({ ...kept, isPutAway: undefined })
      if (kept?.after) discardDraft(key, 'Discarded the earlier proposal.')
      request.current?.abort()
      view.setPosition({ lineNumber: lines.start, column: 1 })
      setChat(about)
      if (wish) void ask(about, wish)
    },
    send: (wish: Wish) =>
      chat &&
      start &&
      ask(
        {
          file: model.getLinesContent(),
          start,
          before: chat.before,
          after: chat.busy ? undefined : chat.after,
        },
        wish,
      ),
    accept() {
      if (!proposal || chat?.busy) return
      applyReplacement(model, proposal)
      close()
    },
  }
}

export type InlineChat = ReturnType<typeof useInlineChat>
