/** The host's sandbox, for one call: its policy, escalation, and the rules that follow for our own writes. */
import type { FsTarget, FsVersion } from '@deepseek-ai/dsh-fs'
import type { SandboxExecutionPolicy } from '@deepseek-ai/dsh-sandbox'
import type { ToolRunContext } from '@deepseek-ai/dsh-tools'
import type { Confinement } from '../../engine/call.ts'
import { LineworkError, messageOf, systemCode } from '../../errors.ts'
import type { Access } from '../../system/files/access.ts'
import { isInside } from '../../system/files/paths.ts'
import type { PlainSchema } from '../../tools/json-schema.ts'
import type { Context } from './host.ts'
import { sandbox } from './packages.ts'

export type Policy = SandboxExecutionPolicy

/** Who is calling: a tool execution, or just the agent where there is none. */
export type Actor = Partial<ToolRunContext>

export interface Escalation {
  readonly sandbox_permissions?: unknown
  readonly justification?: unknown
}

export const ESCALATION_PARAMETERS: Readonly<Record<string, PlainSchema>> = {
  sandbox_permissions: {
    type: 'string',
    enum: [...sandbox.ESCALATION_TARGETS],
    description: 'Only to retry a denied call',
  },
  justification: { type: 'string' },
}

/** Undefined where the provider confines nothing. Throws when an escalation is refused. */
export async function resolvePolicy(
  ctx: Context,
  fileSystem: Context['fs'],
  actor: Actor,
  escalation: Escalation,
): Promise<Policy | undefined> {
  if (fileSystem.sandboxMode === undefined) return undefined
  const service = ctx.get('sandboxPolicy')
  if (!service)
    throw new LineworkError(
      'UNSUPPORTED',
      'The file provider is sandboxed, but the host has no sandbox policy. Check the profile.',
    )
  const policy = service.resolve(actor.agent ? { session: actor.agent.session } : {})
  const requestedMode = escalation.sandbox_permissions
    ? String(escalation.sandbox_permissions)
    : undefined
  if (requestedMode === undefined || requestedMode === policy.mode) return policy
  try {
    const justification =
      typeof escalation.justification === 'string' ? escalation.justification : undefined
    sandbox.validateEscalationArgs(requestedMode, justification)
    const mode = await sandbox.approveEscalation(
      {
        requestedMode,
        justification: justification!,
        effectiveMode: policy.mode,
        subject: 'operation',
      },
      {
        approver: ctx.get('approval'),
        agent: actor.agent,
        callId: actor.callId!,
        toolName: actor.name!,
        signal: actor.signal,
      },
    )
    return { ...policy, mode }
  } catch (error) {
    throw new LineworkError('SANDBOX_DENIED', messageOf(error), { cause: error })
  }
}

export function hostConfinement(ctx: Context, policy: Policy | undefined): Confinement {
  if (!policy || policy.mode === 'danger-full-access') return {}
  const confined = { ...policy, mode: policy.mode }
  return {
    policyKey: `${policy.mode}:${policy.workspaceRoot}`,
    async confine(argv) {
      try {
        const service = ctx.get('sandbox')
        if (!service) throw new Error('The profile has no sandbox service.')
        // Newer hosts answer with a promise.
        return (await Promise.resolve(service.confine(argv, confined))).argv
      } catch (error) {
        throw new LineworkError(
          'UNSUPPORTED',
          `${argv[0]} was not started, because the host cannot confine it: ${messageOf(error)}`,
          { cause: error },
        )
      }
    },
  }
}

export function sandboxDenial(mode: Policy['mode']): LineworkError {
  return new LineworkError(
    'SANDBOX_DENIED',
    `${sandbox.sandboxDenialMarker(mode)}\n${sandbox.escalationHintMarker('operation')}`,
  )
}

/** Another provider's folders mean nothing on this machine, so it checks them itself when it is handed the policy. */
export function hostAccess(
  ctx: Context,
  actor: Actor,
  policy: Policy | undefined,
  isLocal: boolean,
  targetOf: (path: string) => FsTarget,
): Access {
  let roots: string[] | undefined
  return {
    denial(path) {
      if (!policy || policy.mode === 'danger-full-access') return undefined
      const isAllowed = isLocal
        ? (roots ??= sandbox.writableRoots(policy)).some((root) => isInside(root, path))
        : policy.mode !== 'read-only'
      return isAllowed ? undefined : sandboxDenial(policy.mode)
    },
    async approve(path, isDelete) {
      try {
        // The intent that comes back is not used: our own version check decides. Other plugins veto by throwing.
        await ctx.waterfall('fs/write-intent', targetOf(path), actor, () => undefined)
        if (isDelete) await announceDelete(ctx, targetOf(path), actor)
      } catch (error) {
        throw new LineworkError(
          'VETOED',
          `The host refused the write to ${path}: ${messageOf(error)}`,
          { cause: error },
        )
      }
    },
    observe(path, version) {
      ctx.emit(
        'fs/observed',
        targetOf(path),
        version === undefined
          ? { kind: 'absent' }
          : { kind: 'present', version: version as FsVersion },
        actor,
      )
    },
  }
}

/** Only newer hosts listen. Their read-before-edit rule is no veto: Linework has its own, and an undo may delete a file that nobody read. */
async function announceDelete(ctx: Context, target: FsTarget, actor: Actor): Promise<void> {
  try {
    await ctx.waterfall('fs/delete-intent' as 'fs/write-intent', target, actor, () => undefined)
  } catch (error) {
    if (systemCode(error) !== 'FS_NOT_OBSERVED') throw error
  }
}
