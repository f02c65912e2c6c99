import { useMemo } from 'react'
import type { ClientContext } from '../host.ts'
import { connect } from './client.ts'
import { ReviewTab } from './tab.tsx'
import { reviewWordsFor } from './words.ts'

const SLOT = 'conversation.view'

export function addReviewTab(ctx: ClientContext): void {
  ctx.inject(['connection'], ({ slots, connection }) => {
    const askAbout = connect(connection)
    function SessionReview({ sessionId }: { sessionId: string }) {
      return <ReviewTab key={sessionId} ask={useMemo(() => askAbout(sessionId), [sessionId])} />
    }
    const label = () => reviewWordsFor(document.documentElement.lang).tab
    const entry = { name: SLOT, id: 'linework-review', order: 20, label }
    slots.inject(SLOT, () => slots.register(entry, SessionReview))
  })
}
