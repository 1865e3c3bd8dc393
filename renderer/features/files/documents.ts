// An open file outlives its editor, so that its undo history is there after a look at another tab.
import { create } from 'zustand'
import type { FileText } from '#shared/editor.ts'
import { hasMergeMarkers, mergeText, requireNoNewMarkers } from '#shared/merge-text.ts'
import { CoppiceError, mayHaveBeenDone, toProblem } from '#shared/problem.ts'
import { getDraft, onDraft, parseDraft, setDraft } from '../../state/drafts.ts'
import { fileDraftsOf } from '../../state/file-tabs.ts'
import { host } from '../../state/host-state.ts'
import { forgetHistory, replaceText, textOf } from '../editor/line-edits.ts'
import { editor, loadLanguageOf } from '../editor/monaco.ts'

const MOST_TRIES = 3

interface Draft {
  /** The file as it was when the text last took in the disk. */
  base: FileText
  text: string
}

interface Standing {
  unsaved: boolean
  isOnDisk: boolean
  hasConflicts: boolean
}

export class OpenDocument {
  readonly model: editor.ITextModel
  readonly useStanding = create<Standing>(() => ({ unsaved: false, isOnDisk: true, hasConflicts: false }))
  viewState: editor.ICodeEditorViewState | null = null
  readonly #file: { id: string; path: string }
  #base: FileText
  /** Texts of saves that had no answer, and may be on disk all the same. The latest is first. */
  #unanswered: string[] = []
  #queue: Promise<unknown> = Promise.resolve()
  readonly #key: string
  /** The draft that the text was last in step with. */
  #kept = ''
  /** The text is taking in a change that is not this window's typing. */
  #isFollowing = false

  constructor(file: { id: string; path: string }, base: FileText, language: string) {
    this.#file = file
    this.#base = base
    this.model = editor.createModel(base.text, language)
    this.model.setEOL(editor.EndOfLineSequence.LF)
    this.#key = fileDraftsOf(file.id) + file.path
    this.#followDraft(getDraft(this.#key))
    this.#updateStanding()
    this.model.onDidChangeContent(() => this.#isFollowing || this.#keepDraft())
    this.model.onWillDispose(onDraft(this.#key, (stored) => this.#followDraft(stored)))
  }

  /** Takes in what is on disk, merged with the unsaved edits. */
  refresh(): Promise<unknown> {
    return this.#inTurn(() => this.#takeInDisk())
  }

  save(): Promise<void> {
    return this.#inTurn(async () => {
      for (let tries = 1; ; tries++) {
        const text = textOf(this.model)
        requireNoNewMarkers(text, this.#base.text, this.#file.path)
        try {
          const version = await host().files.save({ ...this.#file, text, version: this.#base.version })
          this.#base = { text, version }
          this.#unanswered = []
          return this.#keepDraft()
        } catch (error) {
          if (mayHaveBeenDone(error)) this.#unanswered.unshift(text)
          if (toProblem(error).code !== 'file-changed' || tries === MOST_TRIES) throw error
        }
        if ((await this.#takeInDisk()) > 0)
          throw new CoppiceError(
            'file-changed',
            'Nothing was saved: the same lines had just changed on disk. Both versions are in the editor.',
          )
      }
    })
  }

  /** Undo brings the edits back. */
  discard(): void {
    replaceText(this.model, this.#base.text)
  }

  #keepDraft(): void {
    if (this.model.isDisposed()) return
    const draft: Draft = { base: this.#base, text: textOf(this.model) }
    this.#kept = draft.text === draft.base.text ? '' : JSON.stringify(draft)
    setDraft(this.#key, this.#kept)
    this.#updateStanding()
  }

  /** Takes in what another window has typed, saved or discarded. */
  #followDraft(stored: string): void {
    if (stored === this.#kept) return
    this.#kept = stored
    const draft = parseDraft<Draft>(stored)
    const mayLagDisk = draft?.base.version !== this.#base.version
    this.#base = draft?.base ?? this.#base
    this.#following(() => replaceText(this.model, draft?.text ?? this.#base.text))
    // The editor reports a file that cannot be read, when it next looks.
    if (mayLagDisk) this.refresh().catch(() => {})
  }

  #following(change: () => void): void {
    this.#isFollowing = true
    change()
    this.#isFollowing = false
    this.#updateStanding()
  }

  #updateStanding(): void {
    const text = textOf(this.model)
    this.useStanding.setState({
      unsaved: text !== this.#base.text,
      isOnDisk: this.#base.version !== '',
      hasConflicts: hasMergeMarkers(text),
    })
  }

  async #takeInDisk(): Promise<number> {
    const disk = await host().files.read(this.#file)
    if (disk.version === this.#base.version || this.model.isDisposed()) return 0
    // A deleted file's text stays on screen, where a save brings it back.
    const base = disk.version ? disk : { ...this.#base, version: '' }
    const saved = this.#unanswered.find(
      (sent) => mergeText(this.#base.text, sent, base.text).text === base.text,
    )
    const { text, conflicts } = mergeText(saved ?? this.#base.text, textOf(this.model), base.text)
    this.#unanswered = []
    this.#base = base
    this.#following(() => {
      replaceText(this.model, text)
      this.#leaveOnlyOwnEditsToUndo()
    })
    // The change on disk may be a save by another window that has typed on since. Its draft must not get markers.
    if (conflicts === 0) this.#keepDraft()
    return conflicts
  }

  /** Otherwise an undo meant for some typing would take back the agent's change. */
  #leaveOnlyOwnEditsToUndo(): void {
    const text = textOf(this.model)
    const view = editor.getEditors().find((one) => one.getModel() === this.model)
    const place = view?.saveViewState() ?? null
    replaceText(this.model, this.#base.text)
    forgetHistory(this.model)
    if (text !== this.#base.text) replaceText(this.model, text)
    view?.restoreViewState(place)
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.#queue.then(work)
    this.#queue = done.catch(() => {})
    return done
  }
}

const documents = new Map<string, Promise<OpenDocument>>()

async function load(id: string, path: string): Promise<OpenDocument> {
  const draft = parseDraft<Draft>(getDraft(fileDraftsOf(id) + path))
  const base = draft?.base ?? (await host().files.read({ id, path }))
  return new OpenDocument({ id, path }, base, await loadLanguageOf(path))
}

export function documentOf(id: string, path: string): Promise<OpenDocument> {
  const key = `${id} ${path}`
  const document = documents.get(key) ?? load(id, path)
  documents.set(key, document)
  document.catch(() => documents.delete(key))
  return document
}

export async function dropDocument(id: string, path: string): Promise<void> {
  const document = await documents.get(`${id} ${path}`)?.catch(() => undefined)
  documents.delete(`${id} ${path}`)
  document?.model.dispose()
}
