import { join } from 'node:path'
import { test } from '@playwright/test'

const { COPPICE_TEST_SCREENSHOTS: folder } = process.env
export const NARROW = { width: 900, height: 600 }
const WIDE = { width: 1440, height: 900 }
let taken = 0

/** With COPPICE_TEST_SCREENSHOTS=FOLDER, saves the page in both themes and at both widths. */
export async function takePictures(page, name) {
  if (!folder) return
  const title = name ?? `${test.info().title.slice(0, 50).replace(/\W+/g, ' ')} ${++taken}`
  const before = page.viewportSize()
  for (const size of [WIDE, NARROW])
    for (const colorScheme of ['dark', 'light']) {
      await page.setViewportSize(size)
      await page.emulateMedia({ colorScheme })
      await page.waitForTimeout(300)
      await page.screenshot({ path: join(folder, `${title} ${size.width} ${colorScheme}.png`) })
    }
  await page.setViewportSize(before)
  await page.emulateMedia({ colorScheme: test.info().project.use.colorScheme })
}
