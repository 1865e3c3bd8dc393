import { contextBridge, ipcRenderer, webUtils } from 'electron'
import { type ShellBridge, type ShellRequest, shellChannels } from '#shared/shell-bridge.ts'

const bridge: ShellBridge = {
  findHost: (start) => ipcRenderer.invoke(shellChannels.findHost, start),
  repairDatabase: () => ipcRenderer.invoke(shellChannels.repairDatabase),
  pickFolder: () => ipcRenderer.invoke(shellChannels.pickFolder),
  setBadge: (count) => ipcRenderer.invoke(shellChannels.setBadge, count),
  focus: () => ipcRenderer.invoke(shellChannels.focus),
  notify: (notice) => ipcRenderer.invoke(shellChannels.notify, notice),
  dismiss: (id) => ipcRenderer.invoke(shellChannels.dismiss, id),
  // Before Electron 29, a file carried its own path.
  pathOf: (file) => (file as { path?: string }).path ?? webUtils.getPathForFile(file),
  holdQuit: (isHeld) => ipcRenderer.invoke(shellChannels.holdQuit, isHeld),
  quit: () => ipcRenderer.invoke(shellChannels.quit),
  onRequest(listener) {
    const pass = (_event: unknown, request: ShellRequest) => listener(request)
    ipcRenderer.on(shellChannels.request, pass)
    return () => ipcRenderer.removeListener(shellChannels.request, pass)
  },
  onOpenFolder(listener) {
    const take = async () => {
      const folder = await ipcRenderer.invoke(shellChannels.openFolder)
      if (folder) listener(folder)
    }
    ipcRenderer.on(shellChannels.openFolder, take)
    void take()
    return () => ipcRenderer.removeListener(shellChannels.openFolder, take)
  },
}

contextBridge.exposeInMainWorld('coppiceShell', bridge)
