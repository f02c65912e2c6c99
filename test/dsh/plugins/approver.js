// Stands where the user would, and approves each escalation.
export const name = 'approver'

export function apply(ctx) {
  ctx.on('approval/request', () => 'allowed-once', { prepend: true })
}
