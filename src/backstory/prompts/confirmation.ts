const MAX_CONFIRMATION_LENGTH = 80
const CONFIRMING_WORDS = new Set(
  `y yes yeah yep yup ok okay k sure fine good great right correct perfect agreed approved lgtm please thanks thank you go on ahead do it that this them so
  continue proceed carry keep going resume next again retry try sounds looks works all both and then now just the for with to me let lets s us apply make
  fix implement ship change changes option first second third last one plan rest a b c 1 2 3 4 ja weiter oui si sí da да`.split(
    /\s+/,
  ),
)
const CJK_CONFIRMATION =
  /^(?:好|的|吧|行|是|对|嗯|可以|继续|请|确认|同意|没问题|开始|执行|就这样|谢谢|はい|続けて)+$/

/** Whether a prompt only tells the agent to go on, and so says nothing of why. */
export function isConfirmation(prompt: string): boolean {
  if (prompt.length > MAX_CONFIRMATION_LENGTH) return false
  return (prompt.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).every(
    (word) => CONFIRMING_WORDS.has(word) || CJK_CONFIRMATION.test(word),
  )
}
