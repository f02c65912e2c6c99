/**
 * Finds secrets by the words around them, which a scanner of source files leaves out.
 *
 * A rule finds a place where a secret may stand. The weaker the wording, the more the value must look like one:
 * `DB_PASSWORD=swordfish` is enough, but `token: string` and `the password is required` are not.
 */
export type Span = readonly [from: number, to: number]

const PASSWORD = String.raw`(?:pass(?:word|wd|phrase|code|wort)|(?<=[_.-])pass|(?<![a-z])(?:pwd|pw|pass(?==)|(?<![a-z] )pass(?=:)|pin(?= (?:for|is|code|on|of)|[:=]))|contraseña|mot de passe|senha|пароль|密码|口令|授权码|パスワード)`
const KEY = String.raw`(?:secret|token|credentials?|(?:api|app|access|account|private|secret|auth|encryption|signing|master|licen[sc]e)[ _-]?key|secret_key_base|[密秘]钥|令牌)`
const NAME = `(?:${PASSWORD}|${KEY})`
const QUOTED = String.raw`\\?"[^"\n]{1,500}"|'[^'\n]{1,500}'|\x60[^\x60\n]{1,500}\x60|“[^”\n]{1,500}”`
/** Chinese has no blanks, so a bare value ends where Chinese begins. It also ends at the next field of a connection string. */
const BARE = String.raw`(?:(?![;&][A-Za-z ]{3,30}=)[^\s\u2e80-\u9fff\uff00-\uffef]){1,500}`
const VALUE = `(${QUOTED}|${BARE})`
/** The name may be quoted, bold, an index, or in JSON within a string. */
const ASSIGNED = String.raw`[\\"'\x60*\]]{0,3}[ \t]{0,4}(?:=>|:=|[:：]|=(?!=))\*{0,2}[ \t]{0,4}`
const IS = String.raw`(?: (?:(?:is|was|are|be|ist|es|est)(?: now| \w{1,12} (?:to|as))?|to|as)\b:?| ?[:=])\s{1,4}`
const CHINESE_IS = String.raw` ?(?:[修更]?[改换設设置]{1,2}[成为]|[是为就は]{1,2})[:：]? ?`
/** The rest of one shell command. */
const SAME_COMMAND = String.raw`\b[^\n|;&]{0,300}?`

/** A variable, a placeholder, a path, code, or what has been masked already. */
const REFERENCE =
  /^(?:\$[{(]|\$[A-Za-z_]+$|\$[A-Z_\d]+$|\$env:|%\w+%|\{|<|\[redacted|\*+$|\.{3}|x{3,}$|--?[a-z-]+$|(?:~|\.{1,2})?\/[a-z.][\w.-]*(?:\/|$)|@?[a-z]+\/[a-z_/-]+\.[a-z]{2,4}$|https?:\/\/)/
const CODE =
  /^[&*!]?[A-Za-z_][\w.:?>-]*[([<](?:$|[\w"'$)\]{&*])|^[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]\w*)+!?$/
const KEYWORD =
  /^(?:str(?:ing)?|text|bytes?|int(?:eger)?|number|bool(?:ean)?|any|unknown|object|true|false|yes|no|null|nil|none|undefined|await|new|required|optional|include|omit|same-origin|read|write)$|pass(?:word|phrase)$|^pwd$|token$|^secret$|(?:^|_|api)key$/i
/** What people say of a password, in place of giving it. */
const PROSE =
  /^(?:.{1,3}|\w+(?:ed|ing|ly|ble|less|ive|ory)|empty|blank|wrong|(?:in)?(?:valid|correct|secure)|weak|strong|short|long|longer|shorter|never|always|still|only|also|just|sent|kept|shown|hidden|given|known|lost|reset|fine|right|plain(?:text)?|different|there|here|that|this|what|from|with|less|more|must|should|please|when|null|good|safe|present|part|over|under|either|then|once|same|your|their|taken|written|chosen)$/i

/** Among the most used passwords, and no words of a sentence about them. */
const COMMON_PASSWORD = /^(?:qwerty\w*|asdf\w*|letmein|change(?:me|it)|iloveyou|hunter2)$/i

const isLiteral = (value: string) => !REFERENCE.test(value)
const isNoCode = (value: string) => isLiteral(value) && !CODE.test(value) && !KEYWORD.test(value)
/** Digits, or a sign that words do not have. */
const isOdd = (value: string) =>
  isNoCode(value) &&
  value.length >= 6 &&
  /\d|.[!@#$%^&*+~]./.test(value) &&
  !/^v?[\d.]{1,7}[a-z-]*$/.test(value.replace(/^\d{6,}$/, '!'))
const isLongAndOdd = (value: string) =>
  isOdd(value) &&
  value.length >= 16 &&
  /[a-z]\d+[a-z]+\d/i.test(value) &&
  !/[/.]\w{1,4}$/.test(value)

/** As people make them up: `Moskva2024`, `b4ckup`, `changeMeNow`. */
const isMadeUp = (value: string) =>
  isNoCode(value) &&
  /^[\w!@#$%^&*]{6,40}$/.test(value) &&
  /[a-z]{2}/.test(value) &&
  /[a-z]\d+[a-z]|\d{2}|[a-z][A-Z]/.test(value) &&
  !/^(?:sha|base|utf|int|uint|float)\d+$/i.test(value)

/** Where a port, a path, an address or the next option could stand too. */
const isPlainArgument = (value: string) => isNoCode(value) && /^[a-z][^/:=]{3,}$/i.test(value)

type Test = (value: string, isQuoted: boolean) => boolean

const ifGiven: Test = (value, isQuoted) =>
  isQuoted ? isLiteral(value) && !KEYWORD.test(value) : isNoCode(value)
const ifNoProse: Test = (value, isQuoted) =>
  ifGiven(value, isQuoted) && (isQuoted || isOdd(value) || !PROSE.test(value))
const ifOdd: Test = (value, isQuoted) =>
  isOdd(value) || (isQuoted && ifGiven(value, true) && value.length >= 6)
/** In `token = lexeme` and `token: Token`, the value is a name. */
const ifNoName: Test = (value, isQuoted) =>
  ifOdd(value, isQuoted) || (isNoCode(value) && /^[a-z]{14,}$/.test(value))

/** The first group is the value. The rules take no notice of case, unless they say so. */
type Rule = readonly [source: string, test: Test, flags?: string]

const NAMED_RULES: Rule[] = [
  // Assignments.
  [`${PASSWORD}${ASSIGNED}${VALUE}`, ifNoProse],
  [`${KEY}${ASSIGNED}${VALUE}`, ifNoName],
  [
    String.raw`(?:PASS(?:WORD|WD)?|_PWD|SECRET|TOKEN|(?<!PARTITION|SORT|PRIMARY|FOREIGN|PUBLIC|CACHE)_KEY|_AUTH|_SALT)(?:_[A-Z\d]{1,12})?=${VALUE}`,
    (value, isQuoted) => ifGiven(value, isQuoted) && !/^\d{1,5}$/.test(value),
    '',
  ],
  [String.raw`[A-Z]_KEY${ASSIGNED}${VALUE}`, isOdd, ''],
  [String.raw`[?&](?:key|sig|signature|auth|code|\w{0,20}${NAME})=([^\s&"'#]{8,500})`, isOdd],
  [
    String.raw`(?:get|set|put|define|env)\w{0,12}\(["'][\w.-]{0,40}(?:${NAME}|_KEY)["'], ?(?:default=)?(${QUOTED})`,
    ifGiven,
  ],
  [String.raw`${NAME}\((${QUOTED})\)`, isOdd],
  [String.raw`<[\w.:-]{0,40}${NAME}>([^<]{1,500})</`, isLiteral],
  // Sentences: "the password is X", "the API key for staging is X", "token X".
  [
    String.raw`${PASSWORD}(?: (?:for|of|on|to)(?: \S{1,40}){1,4}?)? (?:is|ist|es|est)\b:?\s{1,4}${VALUE}`,
    ifNoProse,
  ],
  [String.raw`${NAME}(?: [^\s.,;]{1,40}){0,5}?${IS}${VALUE}`, isOdd],
  [String.raw`${NAME}(?: [^\s.,;]{1,40}){0,5}? is:? (${QUOTED})`, ifOdd],
  [
    String.raw`${NAME}${CHINESE_IS}${VALUE}`,
    (value, isQuoted) => ifGiven(value, isQuoted) && (isQuoted || value.length > 3),
  ],
  [
    String.raw`${PASSWORD}(?<!-no-pass) ?(?<![a-z])${VALUE}`,
    (value) => isOdd(value) || COMMON_PASSWORD.test(value),
  ],
  [String.raw`\bkey=${VALUE}`, (value) => isMadeUp(value) && /\d/.test(value)],
  [
    String.raw`(?:recovery|backup) codes?(?: is| are)?:? ((?:[a-z-]{0,20}\d[\w-]{2,40}(?:,? (?=[a-z-]{0,20}\d))?){1,20})`,
    (value) => value.length >= 6,
  ],
  [
    String.raw`\bfor the ${PASSWORD},? (?:use|try|enter|type) ${VALUE}(?=$|[\n,;]| (?:and|then)\b)`,
    ifNoProse,
  ],
  // Anywhere in a sentence about a password: a capital, words, and a number of their own, as in `Walnut-Grove-19`.
  [
    String.raw`(?<![\w/.-])([A-Z][a-z]{3,20}(?:[-_]?[A-Z][a-z]{2,20}){0,3}[-_!#@$]?\d{2,4}[!#$]?)(?![\w/-]|\.\w)(?:(?<=[Pp]assword[^\n.]{1,80})|(?=[^\n.]{1,60}[Pp]assword))`,
    (value) => !/^(?:Base|Uint|Float|Windows|Ubuntu|Python|Node|Java)/.test(value),
    '',
  ],
  // A user's name, and then the password: "log in as ada / winter2026", `login ada winter2026`.
  [
    String.raw`\b(?:auth|log ?in|sign in|creds|credentials)\b[^\n]{0,60}? [\w.@-]{1,60} (?:\/|and) ${VALUE}`,
    (value) => isMadeUp(value) && /[a-z]{4}.*\d/i.test(value),
  ],
  [
    String.raw`\b(?:login|auth|passwd|unlock)(?: [\w.@-]{1,60})? ${VALUE}`,
    (value) =>
      isMadeUp(value) && /[a-z]{4}.*\d|\d.*[a-z]{3}/i.test(value) && !/^[\da-f]+$|_/.test(value),
  ],
  [String.raw`${KEY} ${VALUE}`, (value) => isOdd(value) && !/^[a-z_-]+[_-]v?\d{1,2}$/.test(value)],
  [String.raw`${PASSWORD} (${QUOTED})`, ifGiven],
  [String.raw`(?:${NAME}|\bkey)\b(?:[^\n.]{0,40}?[\s"'\x60=:(])??([\w-]{16,500})`, isLongAndOdd],
  [String.raw`\bIDENTIFIED (?:WITH \w{1,40} )?BY (${QUOTED})`, isLiteral],
  [String.raw`${PASSWORD} (?:for|of)(?: [^\s:]{1,40}){1,4}: ${VALUE}`, ifNoProse],
  [String.raw`\b(?:set|change|reset|update)\b.{0,40}${PASSWORD} to ${VALUE}`, isMadeUp],
  [
    String.raw`\b(?=[a-z]{4,30}\d)(?<=${PASSWORD}(?: \S{1,20}){1,3} )(\w+)`,
    (value) => /^[A-Z][a-z]{3,}\d{2}/.test(value),
  ],
  [String.raw`(?:login|auth|authenticate|credentials?)=?\((?:${QUOTED}), ?(${QUOTED})`, ifGiven],
]

const LOGIN_RULES: Rule[] = [
  // "Log in as ada / Winter2026!": near such words, letters with a digit and a sign are a password.
  [
    String.raw`(?<=[\s:"'\x60])(?=\w{0,40}[!@#$%^&*])(?=[\w!@#$%^&*]{8,40}(?![\w(@-]|\.\w))(?<=(?:${PASSWORD}|log ?in|sign in|get in|credentials|account|admin|root|user).{1,80})([\w!@#$%^&*]+)`,
    (value) => [/^[A-Z]|!/, /\d/, /[a-z]{2}/, /[!@#$^&*]/].every((kind) => kind.test(value)),
  ],
]

const COMMAND_RULES: Rule[] = [
  // A command that takes its settings as words, with the password last: `connect Office password X`.
  [
    String.raw`\b(?:nmcli|mysqladmin|netsh|username \S{1,80})${SAME_COMMAND} (?:password|[\w-]{1,20}\.psk) ${VALUE}`,
    ifNoProse,
    '',
  ],
  [String.raw`\bConvertTo-SecureString (?:-String )?(${QUOTED})`, isLiteral],
  [
    String.raw`\b(?:sqlplus|sqlldr|rman|expdp|impdp)${SAME_COMMAND} \w{1,80}/([^\s@/]{1,200})`,
    isLiteral,
  ],
  [
    String.raw`\s(?:-[pPkw] |-p(?=[A-Z])|/p[: ])${VALUE}`,
    (value) => isMadeUp(value) && /\d/.test(value),
    '',
  ],
  // In a command that names a user, `-p` is mostly the password.
  [
    String.raw`(?<!sudo)\s(?:-[uU]|--?user(?:name)?|--login|/[uU])[ =:](?=[\w"'])[^\n|;&]{1,200}? (?:-[pP] |/[pP][: ])(?<!(?:mysql|mariadb|journalctl|mkdir|git |docker (?:run|compose)).{0,300})${VALUE}`,
    isPlainArgument,
    '',
  ],
  [String.raw`\s(?:--?(?:[a-z]{0,4}pw|pwd|otp|pin|psk))[ =]${VALUE}`, ifNoProse, ''],
  // The password follows a name.
  [
    String.raw`(?:\s-login|\bnet user|\bwpa_passphrase|\s(?:add|create|authenticate)_user|\s(?:change|set)_password) (?:${QUOTED}|[\w.@-]{1,80}) ${VALUE}`,
    ifNoProse,
    '',
  ],
  // `user:password@host` with no scheme before it. A package, an image and a mail address have that form too.
  [
    String.raw`(?<=^|[\s"'=])(?!(?:mailto|sips?|xmpp|acct|npm|jsr|github|user|group|serviceAccount|from|to|cc|author|e?mail):[^@\s]*@[\w-]+\.)[\w./\\-]{1,80}:([^\s/:@"']{4,200})@(?!sha\d|v?\d+(?:\.\d+){0,2}(?![.\d])|latest|[~^{])[\w(]`,
    isLiteral,
    '',
  ],
  [
    String.raw`\s[\w.]{1,80}[/\\]\w{1,80}:${VALUE}`,
    (value) => isMadeUp(value) && /^[a-z]{2}.*\d/i.test(value) && /[A-Z!]|\d[a-z]{2}/.test(value),
  ],
  [String.raw`\s(?:-U|--user)[ =]["']?[\w\\/.@-]{1,80}%([^\s"']{1,200})`, isLiteral, ''],
  [String.raw`["' ][\w.-]{1,40}:([^\s"']{1,200})["']? ?\| ?(?:sudo )?chpasswd`, isLiteral, ''],
  [
    String.raw`\b(?:ssh-keygen${SAME_COMMAND} -[NP]|ldap[a-z]{3,8}${SAME_COMMAND} -w|htpasswd -\w{0,4}b\w{0,4} \S{1,200} \S{1,80}) ${VALUE}`,
    isLiteral,
    '',
  ],
  [
    String.raw`\b(?:echo|yes|printf) (?:-n )?(${QUOTED}|\S{1,200}) ?\| ?(?:sudo -S|(?:sudo |openssl )?(?:smb|mk)?passwd|cryptsetup|.{0,100}--pass(?:word|phrase)-(?:stdin|fd))`,
    isLiteral,
    '',
  ],
  [
    String.raw`\s--?(?!-?(?:no|ask|with|add)-)[\w-]{0,30}(?:pass(?:word|wd|phrase)?|token|secret|api-?key)[ =]${VALUE}`,
    ifNoProse,
  ],
  [String.raw`\s-pass(?:in|out)? pass:${VALUE}`, isLiteral],
  [
    String.raw`\b(?:sshpass(?: -\w)?|(?:docker|podman|az|oc|helm registry) login${SAME_COMMAND}|mongo(?:sh|dump|restore)?${SAME_COMMAND}) -p ?${VALUE}`,
    isLiteral,
    '',
  ],
  [
    String.raw`\b(?:(?:mysql|mariadb)\w{0,10}|7z[arz]?|(?:un)?rar)${SAME_COMMAND} -h?p${VALUE}`,
    isLiteral,
    '',
  ],
  [
    String.raw`\b(?:redis-cli${SAME_COMMAND} (?:-a|AUTH|auth)|(?:sqlcmd|zip|unzip)${SAME_COMMAND} -P|snmp[a-z]{3,8}${SAME_COMMAND} -[AX]|requirepass) ${VALUE}`,
    isLiteral,
    '',
  ],
  [String.raw`\bcurl\b.{0,500}? (?:-u ?|--user[ =])["']?[^\s:]{0,200}:([^\s"']+)`, isLiteral],
  // The same pair after any other program's option. A user and a group, as for docker, have that form too.
  [
    String.raw`\s(?:-[au] |--(?:[a-z]{1,10}-)?(?:auth|user|credentials|creds)[ =])(?<!(?:docker|podman|ps|top|rsync|scp|cp)\b.{0,200})["']?[a-z][\w.@-]{0,80}(?::|,(?<=lftp.{1,200}))([^\s"']{1,200})`,
    (value) => isPlainArgument(value) || isMadeUp(value),
    '',
  ],
]

const WELL_KNOWN_RULES: Rule[] = [
  // The usual arguments of a client: a host, a user and a password.
  [String.raw`\(["'][\w-]{1,60}\.[\w.:-]{1,80}["'], ?["'][\w.@-]{1,80}["'], ?(${QUOTED})`, isOdd],
  [String.raw`\bCookie: ?([\w.-]{1,80}=[^\n"']+)`, isLiteral],
  [
    String.raw`\b(?:Bearer|Authorization: (?:Basic|Token)) ([\w.~+/=-]{12,})`,
    (value) => !/^[A-Z]?[a-z-]+$|^[A-Z_]+$/.test(value),
  ],
  [String.raw`://[^\s/:@]{0,200}:([^\s/]{1,200})@`, isLiteral],
  [String.raw`://([\da-f]{24,200})@`, isLiteral],
  [String.raw`\b(sk-[\w-]{20,}|AIza[\w-]{35}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`, isLiteral],
  [
    String.raw`(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,30}-----|$))`,
    () => true,
  ],
]

const compile = (needs: RegExp, rules: readonly Rule[]) => ({
  needs,
  rules: rules.map(([source, test, flags = 'i']) => ({
    pattern: new RegExp(source, `dg${flags}`),
    test,
  })),
})

/** Each query redacts every prompt that it shows. So a group runs only on a text with something that all its rules need. */
const GROUPS = [
  compile(
    new RegExp(
      `${NAME}|pass|pwd|key|sig(?:nature)?=|auth|code|salt|log ?in|sign in|creds|unlock|identified`,
      'i',
    ),
    NAMED_RULES,
  ),
  compile(/[!@#$^&*]/, LOGIN_RULES),
  compile(
    /\s[-/]|\||\w:\S|requirepass|redis-cli|password|SecureString|sql|net user|_user|_pass/,
    COMMAND_RULES,
  ),
  compile(/\(["']|cookie|bearer|authorization|:\/\/|sk-|AIza|eyJ|-----/i, WELL_KNOWN_RULES),
]

export function findNamedSecrets(text: string): Span[] {
  return GROUPS.flatMap(({ needs, rules }) => (needs.test(text) ? rules : [])).flatMap(
    ({ pattern, test }) =>
      Array.from(text.matchAll(pattern)).flatMap(({ 1: found, indices }): Span[] => {
        const [, quote = '', inner] = /^(\\?["'`“])(.*?)\\?["'`”]$/s.exec(found!) ?? []
        // What ends a sentence or closes a bracket is no part of a bare value.
        const value = inner ?? found!.replace(/(?<=.)[.,;:)\]}"'`]{1,4}$/, '')
        const from = indices![1]![0] + quote.length
        return test(value, inner !== undefined) ? [[from, from + value.length]] : []
      }),
  )
}
