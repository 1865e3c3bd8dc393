import { askQuestions } from './ask-questions.ts'
import { createFile } from './create-file.ts'
import { deleteFile } from './delete-file.ts'
import { fetchWebpage } from './fetch-webpage.ts'
import { fileSearch } from './file-search.ts'
import { getTerminalOutput } from './get-terminal-output.ts'
import { grepSearch } from './grep-search.ts'
import { killTerminal } from './kill-terminal.ts'
import { listDir } from './list-dir.ts'
import { readFile } from './read-file.ts'
import { replaceString } from './replace-string.ts'
import { requestSandboxAccess } from './request-sandbox-access.ts'
import { runInTerminal } from './run-in-terminal.ts'
import { taskComplete } from './task-complete.ts'

export const builtInTools = [
  readFile,
  listDir,
  fileSearch,
  grepSearch,
  createFile,
  replaceString,
  deleteFile,
  runInTerminal,
  getTerminalOutput,
  killTerminal,
  requestSandboxAccess,
  fetchWebpage,
  askQuestions,
  taskComplete,
]
