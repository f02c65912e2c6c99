/** Which files usually hold passwords or keys. Their text is shown only to someone who names the file. */

const SECRET_NAMES = [
  /(?:^|\.)env$|^\.env[._-]|^\.envrc$|^\.dev\.vars$/,
  /\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate)$/,
  /^id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*$/,
  /^[._]netrc$|^\.(?:npmrc|pypirc|pgpass|htpasswd|my\.cnf|git-credentials|vault-token|s3cfg)$/,
  /^\.?(?:credentials|secrets?)\.(?:json|ya?ml|toml|ini)$|^\.secrets$/,
  // A shell's history has the passwords that were typed, and an undo file the text of a deleted `.env`.
  /^\.\w+_history$|^\.dsh-patch-undo\.json$/,
  /^(?:client_secret|service[_-]?account).*\.json$/,
]
const SECRET_PLACES =
  /(?:^|\/)(?:\.(?:ssh|gnupg|aws)\/|\.kube\/config$|\.docker\/config\.json$|\.config\/gh\/hosts\.yml$)/
const TEMPLATE = /[._-](?:example|sample|template|dist|defaults)(?:\.[^/\\]*)?$/i

/** `.env.example` is committed to be read. */
export const isTemplate = (path: string): boolean => TEMPLATE.test(path)

const BACKUP_ENDING = /(?<=[^/\\])(?:~|\.(?:bak|backup|old|orig|save))$/i

/** The file that `path` is a backup of, as `sed -i.bak`, `patch` and editors name them. Otherwise `path` itself. */
export const originalOf = (path: string): string => path.replace(BACKUP_ENDING, '')

/** Goes by the name alone. `path` may be relative or absolute, with either kind of slash. */
export function isSecretFile(path: string): boolean {
  const plain = originalOf(path).replaceAll('\\', '/').toLowerCase()
  const name = plain.slice(plain.lastIndexOf('/') + 1)
  return (
    SECRET_PLACES.test(plain) ||
    (SECRET_NAMES.some((pattern) => pattern.test(name)) && !isTemplate(name))
  )
}
