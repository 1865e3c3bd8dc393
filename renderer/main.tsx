import { isMac } from './state/commands.ts'
import { aloneSession } from './state/own-window.ts'
import { shell } from './state/shell.ts'
import { followTheme } from './state/theme.ts'
import '@fontsource-variable/inter'
import '@fontsource-variable/jetbrains-mono'
import './ui/theme.css'
import { QueryClientProvider } from '@tanstack/react-query'
import { createRoot } from 'react-dom/client'
import { App } from './app/app.tsx'
import { stayConnected } from './state/connection.ts'
import { followMachine } from './state/machine.ts'
import { queryClient } from './state/queries.ts'

document.documentElement.toggleAttribute(
  'data-draws-title-bar',
  isMac && shell !== undefined && !aloneSession,
)
followTheme()
followMachine()
void stayConnected()
createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <App />
  </QueryClientProvider>,
)
