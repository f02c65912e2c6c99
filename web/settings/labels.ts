import type { Field } from './fields.ts'

/** The English hint is the schema's own description. A setting that is missing here still gets its control, under its name. */
const LABELS: Readonly<
  Record<string, readonly [english: string, chinese: string, chineseHint: string]>
> = {
  separator: ['Separator', '分隔符', '锚点与该行文本之间的字符。'],
  line_numbers: ['Line numbers', '行号', '在每个锚点前加上行号。'],
  context_lines: ['Context lines', '上下文行数', '改动或拒绝处前后显示的行数。'],
  require_line_content: [
    'Require line content',
    '要求附带行内容',
    '编辑时每个锚点都必须附带该行的文本。',
  ],
  encodings: ['Encodings', '编码', '按 glob 指定非 UTF-8 文件的编码。'],
  syntax_check: ['Syntax check', '语法检查', '报告改动引入的语法错误。'],
  observe: ['Record shell commands', '记录 shell 命令', '记录 shell 命令改动的文件，以便撤销。'],
  'patch.fuzz': ['Patch fuzz', '补丁容差', '每个补丁块两端允许不一致的上下文行数。'],
  'patch.strict': [
    'Strict patches',
    '严格补丁',
    '补丁块头部的行数有误时直接拒绝，而不是重新计数。',
  ],
  'lsp.servers': [
    'Language servers',
    '语言服务器',
    '按名称配置：command、extensions、markers 和 options。',
  ],
  'lsp.timeout': ['Language server timeout', '语言服务器超时', '一次调用等待语言服务器的秒数。'],
  'lsp.diagnostics': [
    'Diagnostics after a change',
    '改动后的诊断',
    '改动后报告运行中的服务器发现的新错误。',
  ],
  'lsp.diagnostics_ms': [
    'Wait for diagnostics (ms)',
    '诊断等待时间（毫秒）',
    '改动等待这些诊断的时长。',
  ],
  'backstory.record': ['Record prompts', '记录提示词', '保存并显示每次改动背后的提示词。'],
  'backstory.redact': ['Also redact', '额外脱敏', '还要从提示词中去除的内容：词语或正则表达式。'],
  'backstory.all_prompts': [
    'Prompts of other agents',
    '其他智能体的提示词',
    '也向模型显示输入给其他智能体的提示词。',
  ],
  'backstory.mcp_prompts': [
    'Prompts over MCP',
    '向 MCP 提供提示词',
    '向 MCP 客户端显示在其他前端输入的提示词。',
  ],
  'backstory.shell': [
    'Shell changes',
    'shell 改动',
    '在 dsh 中，把 shell 命令改动的行记在该轮名下。',
  ],
  'tools.files': ['File tools', '文件工具', 'read、write 和 edit。'],
  'tools.grep': ['Search tool', '搜索工具', 'grep。'],
  'tools.undo': ['Undo tool', '撤销工具', 'undo_last_edit。'],
  'tools.patch': [
    'Patch tools',
    '补丁工具',
    'patch_apply、patch_dry_run、patch_reverse 和 patch_stat。',
  ],
  'tools.ast': ['Syntax tools', '语法工具', 'ast_grep 和 ast_edit。'],
  'tools.lsp': ['Language server tool', '语言服务器工具', 'lsp。'],
  'tools.backstory': ['Backstory tools', '来历工具', 'backstory 和 backstory_remember。'],
}

/** The shape of the settings that are edited as JSON. */
export const EXAMPLES: Readonly<Record<string, string>> = {
  encodings: '{ "*.txt": "gbk" }',
  'lsp.servers': '{ "ruby": { "command": ["ruby-lsp"], "extensions": ["rb"] } }',
  'backstory.redact': '["Acme Corp", "ticket-[0-9]+"]',
}

export function labelOf(
  { name, schema }: Field,
  language: string,
): { label: string; hint: string | undefined } {
  const [english = name, chinese = name, chineseHint = schema.description] = LABELS[name] ?? []
  return language === 'zh'
    ? { label: chinese, hint: chineseHint }
    : { label: english, hint: schema.description }
}
