/** How a person names a session, and is shown it. */

/** The terminal has a session for each work tree: this, and then the tree's stored path. */
export const TERMINAL_SESSION = 'cli:'

/** The terminal's session in the main work tree is just `cli`. */
export const labelOfSession = (session: string): string =>
  session === `${TERMINAL_SESSION}.` ? 'cli' : session
