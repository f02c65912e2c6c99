/** Every word of the cards, in the host's two languages. */
import { useSyncExternalStore } from 'react'
import { chinese } from './words/chinese.ts'
import { english, type Words } from './words/english.ts'

export type { Words }

/** The host keeps `<html lang>` at its language, so no service is needed that a later host might lack. */
function watchLanguage(onChange: () => void): () => void {
  const observer = new MutationObserver(onChange)
  observer.observe(document.documentElement, { attributeFilter: ['lang'] })
  return () => observer.disconnect()
}

export function useWords(): Words {
  return useSyncExternalStore(watchLanguage, () =>
    document.documentElement.lang.startsWith('zh') ? chinese : english,
  )
}
