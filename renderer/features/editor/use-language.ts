import { type IPosition, KeyCode, MarkerSeverity } from 'monaco-editor/editor.js'
import { useEffect, useState } from 'react'
import type { Diagnostic } from '#shared/editor.ts'
import { isMac, useCommands } from '../../state/commands.ts'
import { openFile } from '../../state/file-tabs.ts'
import { host } from '../../state/host-state.ts'
import { useShownDiagnosis } from '../../state/open-file.ts'
import { useHostQuery } from '../../state/queries.ts'
import { showFailure, showToast } from '../../ui/toasts.tsx'
import { disposing, documentAt, documentIn, type Editing } from './editing.ts'
import { editor, languages } from './monaco.ts'

const REST_MS = 300

const SEVERITIES = { error: MarkerSeverity.Error, warning: MarkerSeverity.Warning, info: MarkerSeverity.Info }

const toMarker = ({ line, column, end, severity, message, source }: Diagnostic): editor.IMarkerData => ({
  startLineNumber: line,
  startColumn: column,
  endLineNumber: end.line,
  endColumn: end.column,
  severity: SEVERITIES[severity],
  message,
  source,
})

/** A doc comment may be the agent's work, so its links and images are only text. */
const inert = (markdown: string) =>
  markdown.replace(/(```[\s\S]*?```|`[^`\n]*`)|[[<]/g, (match, code) => code ?? `\\${match}`)

async function goToDefinition(editing: Editing, position: IPosition | null): Promise<void> {
  const place = position && (await host().language.definition(documentAt(editing, position)))
  if (place) openFile(editing.id, place)
  else showToast({ message: 'No definition was found.' })
}

/** Squiggles, hover and go to definition. */
export function useLanguage(editing: Editing): void {
  const { path, view, model } = editing
  const [version, setVersion] = useState(0)
  const { data: diagnosed } = useHostQuery(
    (_, client) => ({
      queryKey: ['diagnosis', model.id],
      queryFn: async ({ signal }) => ({
        modelId: model.id,
        diagnosis: await client.language.diagnose(documentIn(editing), { signal }),
      }),
    }),
    { version, followsDisk: true, restMs: REST_MS },
  )
  useEffect(() => {
    if (diagnosed?.modelId !== model.id) return
    editor.setModelMarkers(model, 'coppice', diagnosed.diagnosis.diagnostics.map(toMarker))
    useShownDiagnosis.setState({ shown: { ...diagnosed.diagnosis, path } })
  }, [diagnosed, model, path])
  useEffect(() => () => useShownDiagnosis.setState({ shown: undefined }), [])

  useEffect(() => {
    const go = (position: IPosition | null) => goToDefinition(editing, position).catch(showFailure)
    return disposing([
      model.onDidChangeContent(() => setVersion(model.getVersionId())),
      languages.registerHoverProvider('*', {
        async provideHover(asked, position) {
          if (asked !== model) return undefined
          // Why a server fails is told in the Problems list.
          const value = await Promise.resolve()
            .then(() => host().language.hover(documentAt(editing, position)))
            .catch(() => '')
          return value ? { contents: [{ value: inert(value) }] } : undefined
        },
      }),
      view.addAction({
        id: 'coppice.definition',
        label: 'Go to definition',
        keybindings: [KeyCode.F12],
        contextMenuGroupId: 'navigation',
        run: () => go(view.getPosition()),
      }),
      view.onMouseUp(({ event, target }) => {
        const isAsked = event.leftButton && (isMac ? event.metaKey : event.ctrlKey)
        if (isAsked && target.type === editor.MouseTargetType.CONTENT_TEXT) void go(target.position)
      }),
    ])
  }, [editing, view, model])

  useCommands([
    { title: 'Go to definition', keys: 'F12', run: () => goToDefinition(editing, view.getPosition()) },
    {
      title: 'Show the hover at the caret',
      run() {
        view.focus()
        view.trigger('palette', 'editor.action.showHover', {})
      },
    },
  ])
}
