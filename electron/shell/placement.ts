import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { app, type BrowserWindow, type Rectangle, screen } from 'electron'
import { platform } from '../host/base/platform/index.ts'

export interface Placement {
  bounds: Partial<Rectangle>
  isMaximized?: boolean
}

const file = () => join(app.getPath('userData'), 'placement.json')

/** Moved onto the nearest screen, since the one that it was on may be gone. */
export function lastPlacement(): Placement | undefined {
  try {
    const { bounds, isMaximized } = JSON.parse(readFileSync(file(), 'utf8'))
    const area = screen.getDisplayMatching(bounds).workArea
    const [width, height] = [Math.min(bounds.width, area.width), Math.min(bounds.height, area.height)]
    const x = Math.max(area.x, Math.min(bounds.x, area.x + area.width - width))
    const y = Math.max(area.y, Math.min(bounds.y, area.y + area.height - height))
    return { bounds: { x, y, width, height }, isMaximized }
  } catch {
    return undefined
  }
}

const FRAME_PX = 48

/** A window whose place is misreported would creep with every start. */
function withoutCreep(now: Rectangle, { x = now.x, y = now.y }: Partial<Rectangle> = {}): Rectangle {
  const isUnmoved = Math.abs(now.x - x) <= FRAME_PX && Math.abs(now.y - y) <= FRAME_PX
  return platform.desktop.misreportsWindowPlace && isUnmoved ? { ...now, x, y } : now
}

export function rememberPlacement(window: BrowserWindow, opened?: Placement): void {
  window.on('close', () => {
    const placement: Placement = {
      bounds: withoutCreep(window.getNormalBounds(), opened?.bounds),
      isMaximized: window.isMaximized(),
    }
    try {
      writeFileSync(file(), JSON.stringify(placement))
    } catch {
      // A full disk must not keep the window open.
    }
  })
}
