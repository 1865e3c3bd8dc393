import { applyPatch } from './apply-patch.ts'
import { askQuestions } from './ask-questions.ts'
import { browserTools } from './browser.ts'
import { createFile } from './create-file.ts'
import { deleteFile } from './delete-file.ts'
import { fetchWebpage } from './fetch-webpage.ts'
import { fileSearch } from './file-search.ts'
import { getChangedFiles } from './get-changed-files.ts'
import { getErrors } from './get-errors.ts'
import { getTerminalOutput } from './get-terminal-output.ts'
import { grepSearch } from './grep-search.ts'
import { killTerminal } from './kill-terminal.ts'
import { listCodeUsages } from './list-code-usages.ts'
import { listDir } from './list-dir.ts'
import { manageTodoList } from './manage-todo-list.ts'
import { memoryTool } from './memory.ts'
import { editNotebook } from './notebook.ts'
import { readFile } from './read-file.ts'
import { readInstructions } from './read-instructions.ts'
import { recordInsightTool } from './record-insight.ts'
import { multiReplaceString, replaceString } from './replace-string.ts'
import { requestSandboxAccess } from './request-sandbox-access.ts'
import { runInTerminal } from './run-in-terminal.ts'
import { runSubagent } from './run-subagent.ts'
import { semanticSearch } from './semantic-search.ts'
import { skillTool } from './skill.ts'
import { startSessions } from './start-sessions.ts'
import { taskComplete } from './task-complete.ts'
import { webSearch } from './web-search.ts'

export const builtInTools = [
  readFile,
  listDir,
  fileSearch,
  grepSearch,
  semanticSearch,
  getChangedFiles,
  getErrors,
  listCodeUsages,
  createFile,
  replaceString,
  multiReplaceString,
  applyPatch,
  deleteFile,
  editNotebook,
  runInTerminal,
  getTerminalOutput,
  killTerminal,
  requestSandboxAccess,
  fetchWebpage,
  webSearch,
  ...browserTools,
  runSubagent,
  startSessions,
  skillTool,
  readInstructions,
  manageTodoList,
  memoryTool,
  recordInsightTool,
  askQuestions,
  taskComplete,
]
