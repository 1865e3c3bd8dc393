import { Regex } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import { Virtuoso } from 'react-virtuoso'
import { count } from '#shared/words.ts'
import { openFile } from '../../state/file-tabs.ts'
import { usePreference } from '../../state/preferences.ts'
import { useHostQuery } from '../../state/queries.ts'
import { setWorkView, useWorkView } from '../../state/work-view.ts'
import { Button } from '../../ui/button.tsx'
import { classes } from '../../ui/classes.ts'
import { inputLook } from '../../ui/field.tsx'
import { folderOf, nameOf } from '../../ui/paths.ts'
import { rowLook } from './rows.ts'

const REST_MS = 150

export function TextSearch({ id }: { id: string }) {
  const [query, setQuery] = usePreference(`search.session.${id}`)
  const [regex, setRegex] = useState(false)
  const box = useRef<HTMLInputElement>(null)
  const { searchFocus } = useWorkView(id)
  useEffect(() => box.current?.select(), [])
  useEffect(() => {
    if (!searchFocus) return
    box.current?.select()
    setWorkView(id, { searchFocus: undefined })
  }, [id, searchFocus])
  const { data, problem, loading } = useHostQuery(
    (api) => api.files.search.queryOptions({ input: { id, query, regex } }),
    { followsDisk: true, enabled: query !== '', restMs: REST_MS },
  )
  const { matches = [], cut } = data ?? {}
  const found = `${cut ? 'The first ' : ''}${count(matches.length, 'result')}`
  return (
    <>
      <div className="flex gap-1 pr-1 pl-2">
        <input
          ref={box}
          aria-label="Search in files"
          placeholder="Search in files"
          spellCheck={false}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
          className={classes(inputLook, 'h-[26px] text-xs')}
        />
        <Button
          variant="quiet"
          aria-label="Regular expression"
          title="Regular expression"
          aria-pressed={regex}
          className="aria-pressed:bg-selected aria-pressed:text-accent"
          onClick={() => setRegex(!regex)}
        >
          <Regex size={13} />
        </Button>
      </div>
      <p role="status" className={classes('px-2.5 py-1 text-xs', problem ? 'text-danger' : 'text-muted')}>
        {!query
          ? 'Ignored files are left out.'
          : (problem?.message ?? (loading && !data ? 'Searching' : found))}
      </p>
      <Virtuoso
        role="group"
        aria-label="Search results"
        tabIndex={-1}
        className="min-h-0 flex-1"
        data={matches}
        itemContent={(index, { preview, ...place }) => (
          <>
            {matches[index - 1]?.path !== place.path && (
              <p title={place.path} className="truncate px-2.5 pt-1 text-xs font-medium">
                {nameOf(place.path)} <span className="font-normal text-muted">{folderOf(place.path)}</span>
              </p>
            )}
            <button type="button" title={preview} className={rowLook} onClick={() => openFile(id, place)}>
              <span className="min-w-5 shrink-0 text-right text-muted tabular-nums">{place.line}</span>{' '}
              <code className="truncate text-[11px]">{preview}</code>
            </button>
          </>
        )}
      />
    </>
  )
}
