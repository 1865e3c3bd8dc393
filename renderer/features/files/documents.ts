// An open file outlives its editor, so that its undo history is there after a look at another tab.
import { create } from 'zustand'
import type { FileText } from '#shared/editor.ts'
import { mergeText } from '#shared/merge-text.ts'
import { CoppiceError, toProblem } from '#shared/problem.ts'
import { fileDraftsOf } from '../../state/file-tabs.ts'
import { host } from '../../state/host-state.ts'
import { getPreference, setPreference } from '../../state/preferences.ts'
import { forgetHistory, replaceText, textOf } from '../editor/line-edits.ts'
import { editor, loadLanguageOf } from '../editor/monaco.ts'

const DRAFT_EVERY_MS = 300
const MOST_TRIES = 3
const OWN_MARKER = /^<{7} Your edit$/m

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
  #queue: Promise<unknown> = Promise.resolve()
  #draftTimer?: number

  constructor(file: { id: string; path: string }, { base, text }: Draft, language: string) {
    this.#file = file
    this.#base = base
    this.model = editor.createModel(text, language)
    this.model.setEOL(editor.EndOfLineSequence.LF)
    this.model.onDidChangeContent(() => {
      if (this.useStanding.getState().unsaved)
        this.#draftTimer ??= setTimeout(() => this.keepDraft(), DRAFT_EVERY_MS)
      else this.keepDraft()
    })
    this.keepDraft()
  }

  /** Takes in what is on disk, merged with the unsaved edits. */
  refresh(): Promise<unknown> {
    return this.#inTurn(() => this.#takeInDisk())
  }

  save(): Promise<void> {
    return this.#inTurn(async () => {
      for (let tries = 1; ; tries++) {
        const text = textOf(this.model)
        if (OWN_MARKER.test(text) && !OWN_MARKER.test(this.#base.text))
          throw new CoppiceError(
            'conflict-markers',
            `Nothing was saved: ${this.#file.path} still has both versions between markers.`,
          )
        try {
          const version = await host().files.save({ ...this.#file, text, version: this.#base.version })
          this.#base = { text, version }
          return this.keepDraft()
        } catch (error) {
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
    this.keepDraft()
  }

  keepDraft(): void {
    clearTimeout(this.#draftTimer)
    this.#draftTimer = undefined
    if (this.model.isDisposed()) return
    const text = textOf(this.model)
    const unsaved = text !== this.#base.text
    const key = fileDraftsOf(this.#file.id) + this.#file.path
    const draft = unsaved ? JSON.stringify({ base: this.#base, text }) : ''
    // Another window may have kept a newer one.
    if (draft !== getPreference(key)) setPreference(key, draft)
    this.useStanding.setState({
      unsaved,
      isOnDisk: this.#base.version !== '',
      hasConflicts: OWN_MARKER.test(text),
    })
  }

  async #takeInDisk(): Promise<number> {
    const disk = await host().files.read(this.#file)
    if (disk.version === this.#base.version || this.model.isDisposed()) return 0
    // A deleted file's text stays on screen, where a save brings it back.
    const base = disk.version ? disk : { ...this.#base, version: '' }
    const { text, conflicts } = mergeText(this.#base.text, textOf(this.model), base.text)
    this.#base = base
    replaceText(this.model, text)
    this.#leaveOnlyOwnEditsToUndo()
    this.keepDraft()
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
  const draft = getPreference(fileDraftsOf(id) + path)
  const read = async () => {
    const base = await host().files.read({ id, path })
    return { base, text: base.text }
  }
  return new OpenDocument({ id, path }, draft ? JSON.parse(draft) : await read(), await loadLanguageOf(path))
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
  document?.keepDraft()
  document?.model.dispose()
}
