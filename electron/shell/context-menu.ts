import { type BrowserWindow, clipboard, Menu, type MenuItemConstructorOptions } from 'electron'

/** Electron shows nothing on a right click unless it is told what. */
export function offerContextMenu(window: BrowserWindow): void {
  window.webContents.on('context-menu', (_event, { isEditable, selectionText, linkURL, editFlags }) => {
    const offered: (MenuItemConstructorOptions | false)[] = [
      isEditable && { role: 'cut', enabled: editFlags.canCut },
      (isEditable || selectionText !== '') && { role: 'copy', enabled: editFlags.canCopy },
      isEditable && { role: 'paste', enabled: editFlags.canPaste },
      isEditable && { role: 'selectAll' },
      /^https?:/.test(linkURL) && { label: 'Copy Link', click: () => clipboard.writeText(linkURL) },
    ]
    const items = offered.filter((item) => item !== false)
    if (items.length > 0) Menu.buildFromTemplate(items).popup({ window })
  })
}
