/** Spells out, as `U+202E`, the characters with which one text can pass for another. */
import type { ReactNode } from 'react'

const HAS_NO_SHAPE = String.raw`\r(?!\n)|(?![\t\n\r])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]`
/** These shape an emoji, or a word in Persian or Hindi. */
const JOINS = String.raw`(?<=[^\0-\x7f])[\u200c\u200d\ufe0e\ufe0f]`
const ODD_SPACE = String.raw`(?! )\p{Zs}`
const NOT_LATIN = String.raw`[\p{Script=Cyrillic}\p{Script=Greek}]`
const PASSES_FOR_LATIN = String.raw`(?<=[A-Za-z])(?:\p{M}|${NOT_LATIN})|${NOT_LATIN}(?=[A-Za-z])`

const ALWAYS = new RegExp(`((?!${JOINS})(?:${HAS_NO_SHAPE}))`, 'u')
const WHERE_CHANGED = new RegExp(`(${HAS_NO_SHAPE}|${ODD_SPACE}|${PASSES_FOR_LATIN})`, 'u')

const codeOf = (character: string) =>
  `U+${character.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}`

/** Text that a change has touched is spelt more strictly, since it may differ in nothing else. */
export function spelt(text: string, isChanged = false): ReactNode[] {
  return text.split(isChanged ? WHERE_CHANGED : ALWAYS).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <span key={index} className="lw-badge lw-spelt">
        {codeOf(part)}
      </span>
    ),
  )
}

/** For an attribute, which holds no elements. */
export function speltPlainly(text: string): string {
  return text.replace(new RegExp(ALWAYS, 'gu'), (character) => `<${codeOf(character)}>`)
}
