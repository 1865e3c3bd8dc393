import { chromium } from '@playwright/test'
import { chromiumProgram } from '../../scripts/test-tools.js'
import { percentile } from './figures.ts'

export async function withPage(use) {
  const browser = await chromium.launch({
    executablePath: chromiumProgram(),
    args: ['--disable-background-networking'],
  })
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
    page.setDefaultTimeout(120_000)
    return await use(page)
  } finally {
    await browser.close()
  }
}

/** Runs in the page. Resolves, with the page's time, in the frame after the one in which `selector` first has `text`. */
export function untilShown([selector, text]) {
  return new Promise((resolve, reject) => {
    setTimeout(reject, 60_000, new Error(`"${text}" was never shown.`))
    const look = () =>
      document.querySelector(selector)?.textContent.includes(text)
        ? setTimeout(() => resolve(performance.now()))
        : requestAnimationFrame(look)
    look()
  })
}

export async function keyToPaint(page, box = 'New task') {
  await page.getByRole('textbox', { name: box }).fill('')
  await page.evaluate(() => {
    window.delays = []
    window.onkeydown = ({ timeStamp }) =>
      void requestAnimationFrame(() => setTimeout(() => window.delays.push(performance.now() - timeStamp)))
  })
  await page.keyboard.type('some words '.repeat(20), { delay: 70 })
  return percentile(await page.evaluate(() => window.delays), 0.95)
}
