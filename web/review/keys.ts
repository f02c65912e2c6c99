/** The tab's keys. Each presses a button that is on the screen, so a key can do nothing that a click cannot. */
import type { KeyboardEvent } from 'react'

const MOVES: Readonly<Record<string, number>> = { j: 1, k: -1 }
/** The buttons that each key looks for, in order. */
const BUTTONS: Readonly<Record<string, readonly [scope: string, actions: string]>> = {
  y: ['[data-stop]', '[data-action=keep], [data-action=keep-file]'],
  r: ['[data-stop]', '[data-action=revert], [data-action=revert-file]'],
  Y: ['.lw-review-file', '[data-action=keep-file]'],
  R: ['.lw-review-file', '[data-action=revert-file]'],
  u: ['.lw-review', '[data-action=undo-revert]'],
}

const stopsIn = (tab: HTMLElement) => [...tab.querySelectorAll<HTMLElement>('[data-stop]')]

/** The index of the hunk that has the focus, or else of the next one. */
export function placeOfFocus(tab: HTMLElement): number {
  const focus = document.activeElement ?? tab
  const stops = stopsIn(tab)
  const index = stops.findIndex(
    (stop) =>
      stop.contains(focus) ||
      focus.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING,
  )
  return index === -1 ? stops.length : index
}

export function focusAt(tab: HTMLElement, place: number, scrolls = true): void {
  const stops = stopsIn(tab)
  const stop = stops[Math.max(0, Math.min(place, stops.length - 1))]
  ;(stop ?? tab).focus({ preventScroll: true })
  if (scrolls) stop?.scrollIntoView({ block: 'nearest' })
}

export function onKeyDown(event: KeyboardEvent<HTMLElement>): void {
  const { key, currentTarget: tab, ctrlKey, metaKey, altKey, repeat } = event
  const target = event.target as HTMLElement
  if (ctrlKey || metaKey || altKey || target.closest('input, .lw-question')) return
  const [move, button] = [MOVES[key], BUTTONS[key]]
  if (move)
    focusAt(tab, placeOfFocus(tab) + (target.closest('[data-stop]') ? move : Math.min(0, move)))
  // A key that is held down must not decide on hunks that nobody has seen.
  else if (button && !repeat)
    target.closest(button[0])?.querySelector<HTMLElement>(button[1])?.click()
  else return
  event.preventDefault()
}
