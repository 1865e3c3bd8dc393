import { createFile } from './create-file.ts'
import { deleteFile } from './delete-file.ts'
import { fileSearch } from './file-search.ts'
import { grepSearch } from './grep-search.ts'
import { listDir } from './list-dir.ts'
import { readFile } from './read-file.ts'
import { replaceString } from './replace-string.ts'
import { runInTerminal } from './run-in-terminal.ts'

export const builtInTools = [
  readFile,
  listDir,
  fileSearch,
  grepSearch,
  createFile,
  replaceString,
  deleteFile,
  runInTerminal,
]
