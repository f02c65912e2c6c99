/** Quotes, dashes and spaces that models retype in ASCII. Each group starts with its ASCII form. */
export const LOOK_ALIKES: readonly string[] = [
  "'‘’‚‛",
  '"“”„‟',
  '-‐‑‒–—―−',
  ' \u00a0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000',
]
