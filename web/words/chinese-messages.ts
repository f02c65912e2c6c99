/** What the server tells a person, in Chinese. Its own text is English, since models and other clients read it too. */
import type { ErrorCode } from '../../src/errors.ts'
import type { Refusal, RefusalCard } from '../../src/hosts/dsh/cards/types.ts'

const USAGE: Readonly<Record<string, string>> = {
  backstory:
    '用法：/backstory 路径、/backstory 路径:7 或 /backstory 路径:10-40。加上 --history 可查看更早的提交。',
  undo: '用法：/undo [轮次] [--yes] [--keep 路径] [--rest]。省略轮次则撤销最近一轮。/changes 会列出各轮。',
  redo: '用法：/redo [轮次]。省略轮次则恢复最近撤销的一轮。',
  changes: '用法：/changes [轮次]。省略轮次则列出各轮。',
}

const REASONS: Readonly<Record<Refusal['reason'], (card: RefusalCard, command: string) => string>> =
  {
    usage: (_, command) => USAGE[command] ?? '参数无效。',
    running: () => '这一轮仍在运行。请先停止它或等它结束，然后重试。',
    waiting: () => '此前的 /undo 或 /redo 仍在等待子智能体。/undo --cancel 可取消。',
    'waited-too-long': () =>
      '等待已超时，智能体或子智能体仍在工作。请先停止它或等它结束，然后重试。',
    prompted: () => '等待子智能体期间收到了新的提示词。请在那一轮结束后重试。',
    permission: () => '当前会话的权限模式不允许写入这些文件。请更改模式后重试。',
    'nothing-to-undo': ({ turn }) =>
      turn === undefined
        ? '本会话没有可撤销的改动。'
        : `第 ${turn} 轮没有可撤销的改动。/changes 会列出各轮。`,
    'nothing-to-redo': ({ turn }) =>
      turn === undefined ? '本会话没有可重做的改动。' : `第 ${turn} 轮没有可重做的改动。`,
  }

/** These say enough without the English message. */
const CODES: Readonly<Partial<Record<ErrorCode, string>>> = {
  NOT_FOUND: '文件不存在。请检查路径。',
  NOT_A_FILE: '这不是普通文件。请指定一个文件。',
  NOT_TEXT: '这不是文本文件。',
  TOO_LARGE: '文件或改动过大。',
  ENCODING: '无法按已知编码读取此文件。请在设置的“编码”中为它指定编码。',
  BAD_ARGUMENTS: '行号或参数无效。行号从 1 开始，且不能超出文件末尾。',
  NOTHING_TO_UNDO: '没有可撤销的改动。/changes 会列出各轮。',
  UNDO_EXPIRED: '保存的副本已过期，无法撤销。',
  FILE_CHANGED: '文件正在被改动。请稍后重试。',
  CANCELLED: '已取消。',
  BUSY: '另一个操作正在进行。请稍后重试。',
}

/** For these the English message follows, since it names the file or the cause. */
const HEADLINES: Readonly<Partial<Record<ErrorCode, string>>> = {
  UNDO_CONFLICT: '相同位置此后又被改动过。',
  BAD_SETTINGS: 'Linework 的设置无效。请先在设置中修正。',
  READ_ONLY_FILE: '文件是只读的。',
  PROTECTED_PATH: '该路径受保护。',
  VETOED: 'dsh 或其他插件拒绝了写入。',
  UNSUPPORTED: '当前环境不支持此操作。',
  INTERRUPTED: '操作被中断，部分文件可能已被写入。',
  STORE_FAILED: '无法使用 Linework 的存储。请检查剩余空间和权限。',
  IO_ERROR: '读写文件失败。请检查路径、权限和剩余空间。',
}

export function refusal(message: string, card: RefusalCard, command: string): string {
  const known = card.reason && REASONS[card.reason]?.(card, command)
  return known ?? CODES[card.code] ?? `${HEADLINES[card.code] ?? '操作失败。'}\n${message}`
}

/** A backstory's remarks, and answers without a card. Old logs hold only the sentence, so that is the key. */
const SENTENCES: readonly (readonly [RegExp, string])[] = [
  [/^The wait is cancelled\.$/, '已取消等待。'],
  [/^Nothing is waiting\.$/, '没有正在等待的命令。'],
  [/^The file is in no git repository.*/, '此文件不在 git 仓库中，因此没有提交记录。'],
  [/^The file is on another machine.*/, '此文件在另一台机器上，因此没有查询 git。'],
  [/^The file is untracked.*/, '此文件未被跟踪或刚刚添加，因此没有提交记录。'],
  [/^The file is too large for origins.*/, '此文件过大，无法记录各行的来历。'],
  [/^The repository has no commits yet.*/, '此仓库还没有提交。'],
  [
    /^This is a shallow clone.*/,
    '这是浅克隆：有些行可能早于最早的提交。`git fetch --unshallow` 可获取其余历史。',
  ],
  [/^The history leaves out (\d+) commit.*/, '历史记录省略了中间的 $1 个提交。请缩小行的范围。'],
  [/^(\S+) is not applied, because a line.*/, '未应用 $1，因为其中有一行不是完整的提交 ID。'],
  [
    /^This partial clone.*/,
    '这是部分克隆，缺少此文件的旧版本，因此有些提交未知。对它运行 `git blame` 可获取。',
  ],
  [
    /^Of the file's (\d+) shared notes, the (\d+) .*/,
    '此文件有 $1 条分享记录，只读取了时间最接近的 $2 条。请缩小行的范围。',
  ],
  [/^Left out (\d+) notes? of (\S+): .*/, '略过了 $2 中的 $1 条记录：超出限制、已损坏或版本不同。'],
  [/^(.*), so no notes were read\.$/s, 'git 出错，因此未读取分享记录：$1'],
  [/^(.*), so no commits are known\.$/s, 'git 出错，因此无法得知提交记录：$1'],
]

/** One that is not listed stays in English. */
export function translate(sentence: string): string {
  const known = SENTENCES.find(([pattern]) => pattern.test(sentence))
  return known ? sentence.replace(...known) : sentence
}
