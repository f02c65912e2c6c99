// Each import adds its package's services and events to the host's `Context` type.
// oxlint-disable import/no-unassigned-import
import '@deepseek-ai/dsh-agent-presets'
import '@deepseek-ai/dsh-agent-presets/types'
import '@deepseek-ai/dsh-commands'
import '@deepseek-ai/dsh-fs'
import '@deepseek-ai/dsh-jobs'
import '@deepseek-ai/dsh-sandbox-policy'
import '@deepseek-ai/dsh-settings'
import '@deepseek-ai/dsh-system-prompt'
import '@deepseek-ai/dsh-user-approval'
