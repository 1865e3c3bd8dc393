import { eventIterator, type } from '@orpc/contract'
import { z } from 'zod'
import type { Diagnosis, FileText, FolderEntry, Place, Replacement, TextMatch } from '../editor.ts'
import { ofSession } from './common.ts'
import { bySession } from './routes.ts'

const ofFile = ofSession.extend({ path: z.string().min(1) })

/** `text` is the file as the editor has it, saved or not. */
const ofDocument = ofFile.extend({ text: z.string() })

const atPosition = ofDocument.extend({ line: z.int().min(1), column: z.int().min(1) })

const onLines = ofDocument.extend({ lines: z.object({ start: z.int().min(1), count: z.int().min(1) }) })

const search = ofSession.extend({ query: z.string().min(1).max(1000), regex: z.boolean().default(false) })

export type EditorDocument = z.infer<typeof ofDocument>
export type DocumentPosition = z.infer<typeof atPosition>
export type DocumentLines = z.infer<typeof onLines>
export type TextSearch = z.infer<typeof search>

export const files = {
  /** What these folders hold, ignored files included. The root is the empty string. */
  list: bySession.input(ofSession.extend({ folders: z.array(z.string()) })).output(type<FolderEntry[]>()),
  find: bySession.input(ofSession.extend({ query: z.string().max(1000) })).output(type<string[]>()),
  search: bySession.input(search).output(type<{ matches: TextMatch[]; cut: boolean }>()),
  /** The file that a name in a message means, if just one does. */
  locate: bySession.input(ofFile).output(type<string | undefined>()),
  read: bySession.input(ofFile).output(type<FileText>()),
  /** Refused with `file-changed` unless the file is still at `version`. Returns the new one. */
  save: bySession.input(ofDocument.extend({ version: z.string() })).output(type<string>()),
}

export const language = {
  diagnose: bySession.input(ofDocument).output(type<Diagnosis>()),
  /** Of `paths` and the session's changed files, as they are on disk. */
  problems: bySession
    .input(ofSession.extend({ paths: z.array(z.string()).default([]) }))
    .output(type<Diagnosis>()),
  /** Markdown, or the empty string. */
  hover: bySession.input(atPosition).output(type<string>()),
  definition: bySession.input(atPosition).output(type<Place | undefined>()),
  restart: bySession.input(ofSession).output(type<void>()),
}

export const assist = {
  /** The model's reply in pieces. It holds the new lines, for `unfenced`. */
  rewrite: bySession
    .input(onLines.extend({ instruction: z.string().trim().min(1).max(20_000) }))
    .output(eventIterator(type<string>())),
  /** Markdown in pieces. */
  explain: bySession.input(onLines).output(eventIterator(type<string>())),
  /** Code to add at the end of a file, which need not exist. Nothing is written. */
  writeTests: bySession.input(onLines).output(type<{ path: string; code: string }>()),
  /** Leaves findings as unsent comments, and says how many. */
  review: bySession.input(ofSession).output(type<{ findings: number; unread: string[] }>()),
  /** Text to insert at the position. Refused with `file-withheld` for a sensitive file. */
  suggest: bySession.input(atPosition).output(type<string>()),
  /** `earlier` is the text before the recent edits. */
  predictEdit: bySession
    .input(atPosition.extend({ earlier: z.string() }))
    .output(type<Replacement | undefined>()),
}
