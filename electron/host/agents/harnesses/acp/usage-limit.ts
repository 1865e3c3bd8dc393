// The protocol has no word for a usage limit, so it is told from what each agent says.

const LIMIT =
  /usage limit|(hit|reached) your .{0,40}limit|(hour|daily|weekly|session) limit reached|rate.?limit|(exhausted|exceeded) your .{0,30}(quota|capacity)|quota exceeded|out of (extra )?usage/i
/** Waiting does not fix these. */
const LASTING =
  /insufficient_quota|billing details|add funds|contact your admin|context (window|length)|token limit/i

const MINUTE_MS = 60_000
const UNKNOWN_WAIT_MS = 15 * MINUTE_MS
const UNIT_MS = { d: 24 * 60 * MINUTE_MS, h: 60 * MINUTE_MS, m: MINUTE_MS, s: 1000 }
const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ')

const SPAN = /(?:again|resets?|retry|retrying) (?:in|after) ((?:[\d.]+ ?[dhms][a-z]*[, ]*(?:and )?)+)/i
const CLOCK =
  /(?:again|resets?) (?:at |on )?(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?(\d{1,2})(?::(\d\d))? ?([ap]m)(?: \(([\w/+-]+)\))?/i

/** When to try again, if `text` tells of a limit. A time that names no zone is in this machine's. */
export function limitEnd(text: string, now = new Date()): number | undefined {
  if (!LIMIT.test(text) || LASTING.test(text)) return undefined
  return afterSpan(text, now) ?? atClock(text, now) ?? now.getTime() + UNKNOWN_WAIT_MS
}

function afterSpan(text: string, now: Date): number | undefined {
  const parts = SPAN.exec(text)?.[1]
    ?.toLowerCase()
    .matchAll(/([\d.]+) ?(ms|[dhms])/g)
  if (!parts) return undefined
  const span = [...parts].reduce(
    (total, [, amount, unit]) => total + Number(amount) * (UNIT_MS[unit as keyof typeof UNIT_MS] ?? 1),
    0,
  )
  return now.getTime() + Math.max(span || 0, UNIT_MS.s)
}

/** How far a zone's clocks are ahead of this machine's. */
function leadOf(timeZone: string | undefined, now: Date): number {
  try {
    return (
      Math.round((Date.parse(now.toLocaleString('sv', { timeZone })) - now.getTime()) / MINUTE_MS) * MINUTE_MS
    )
  } catch {
    return 0
  }
}

function atClock(text: string, here: Date): number | undefined {
  const [, month, day, year, hour, minute = 0, half, zone] = CLOCK.exec(text) ?? []
  if (!half) return undefined
  const lead = leadOf(zone, here)
  const now = new Date(here.getTime() + lead)
  const end = new Date(now)
  if (month)
    end.setFullYear(Number(year ?? now.getFullYear()), MONTHS.indexOf(month.toLowerCase()), Number(day))
  end.setHours((Number(hour) % 12) + (/p/i.test(half) ? 12 : 0), Number(minute), 0, 0)
  // The time is rounded, so one that has only just passed does not mean tomorrow.
  if (end.getTime() < now.getTime() - UNIT_MS.h && !year) {
    if (month) end.setFullYear(end.getFullYear() + 1)
    else end.setDate(end.getDate() + 1)
  }
  return Math.max(end.getTime(), now.getTime()) - lead + MINUTE_MS
}
