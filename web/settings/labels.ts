import type { Field } from './fields.ts'

/** The English hint is the schema's own description. A setting that is missing here still gets its control, under its name. */
const LABELS: Readonly<Record<string, readonly [english: string, chinese: string, chineseHint: string]>> = {
  separator: ['Separator', '分隔符', '锚点与该行文本之间的字符。'],
  line_numbers: ['Line numbers', '行号', '在每个锚点前加上行号。'],
  context_lines: ['Context lines', '上下文行数', '改动或拒绝处前后显示的行数。'],
  require_line_content: ['Require line content', '要求附带行内容', '编辑时每个锚点都必须附带该行的文本。'],
  encodings: ['Encodings', '编码', '按 glob 指定非 UTF-8 文件的编码。'],
  syntax_check: ['Syntax check', '语法检查', '报告改动引入的语法错误。'],
  'tools.files': ['File tools', '文件工具', 'read、write 和 edit。'],
  'tools.grep': ['Search tool', '搜索工具', 'grep。'],
  'tools.undo': ['Undo tool', '撤销工具', 'undo_last_edit。'],
}

export function labelOf({ name, schema }: Field, language: string): { label: string; hint: string | undefined } {
  const [english = name, chinese = name, chineseHint = schema.description] = LABELS[name] ?? []
  return language === 'zh' ? { label: chinese, hint: chineseHint } : { label: english, hint: schema.description }
}
