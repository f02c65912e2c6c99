/** It imports nothing of the host's, so it also works where the host's packages do not load. */
import { messageOf } from '../../errors.ts'

/** Says why Linework is off. A throw would stop dsh from booting, and the host's own log is not shown in every profile. */
export function stepAside(cause: unknown, scope = ''): void {
  console.warn(
    `dsh-linework is off${scope}: ${messageOf(cause)}. dsh's own tools still work, but Linework does not record their changes. Update dsh-linework, or remove it.`,
  )
}
