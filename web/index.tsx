/** The browser half of the plugin. */
import type { ComponentType } from 'react'
import { CommandCard, COMMANDS, NewSessionAnswer, withCommands } from './cards/command.tsx'
import { addProducedRow } from './cards/produced.tsx'
import { ToolCard, TOOLS } from './cards/tool.tsx'
import type { ClientContext, Sessions } from './host.ts'
import { addReviewTab } from './review/register.tsx'
import { SettingsCard, SettingsPage } from './settings/card.tsx'
import cardStyles from './cards/cards.css'
import diffStyles from './diff/diff.css'
import reviewStyles from './review/review.css'
import settingsStyles from './settings/settings.css'

const PLUGIN_NAME = 'dsh-linework'
/** The lowest is drawn. The host's cards have 0, and two plugins with the same number would throw. */
const PRIORITY = -37
const DOCK = 'conversation.input.dock'
const STYLES = [cardStyles, diffStyles, reviewStyles, settingsStyles]

/** A missing service here would replace the whole page with an error, so any other is asked for further in. */
export const inject = ['slots']

export function apply(ctx: ClientContext): void {
  ctx.effect(() => {
    const style = document.head.appendChild(
      Object.assign(document.createElement('style'), { textContent: STYLES.join('') }),
    )
    style.dataset.plugin = PLUGIN_NAME
    return () => style.remove()
  })
  for (const tool of Object.keys(TOOLS)) fill(ctx, 'tool.call.toolview', tool, ToolCard)
  let sessions: Sessions | undefined
  ctx.inject(['sessions'], (inner) => {
    sessions = inner.sessions
  })
  const commandCard = withCommands(CommandCard, () => sessions)
  const answer = withCommands(NewSessionAnswer, () => sessions)
  for (const command of Object.keys(COMMANDS))
    fill(ctx, 'conversation.chat.commandview', command, commandCard)
  ctx.slots.inject(DOCK, () => ctx.slots.register({ name: DOCK, id: PLUGIN_NAME }, answer))
  addProducedRow(ctx, PRIORITY)
  addReviewTab(ctx)

  // A host has one of these two.
  ctx.inject(['configForms'], (inner) => {
    const scope = inner.configForms.get(PLUGIN_NAME)
    fill(inner, 'plugins.bundle.config', PLUGIN_NAME, () => <SettingsPage scope={scope} />)
  })
  ctx.inject(['settingsScope'], (inner) => {
    const scope = inner.settingsScope.bind({ namespace: PLUGIN_NAME })
    fill(inner, 'settings.plugin.item', PLUGIN_NAME, () => <SettingsCard scope={scope} />)
  })
}

function fill(
  { slots }: ClientContext,
  slot: string,
  key: string,
  component: ComponentType<never>,
): void {
  slots.inject(slot, () => slots.register({ name: slot, key, priority: PRIORITY }, component))
}
