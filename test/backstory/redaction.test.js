import assert from 'node:assert/strict'
import { test } from 'node:test'
import { isRedactionOf, redact, redactStored } from '../../src/backstory/prompts/redact.ts'
import { judge, labelled, TUNED } from './labelled-prompts.js'

const CASES = labelled(String.raw`
The password is: «opensesame»
my password is «hunter» and it fails
the API key for staging is «abc123xyz»
the password for the admin account is «swordfish».
STRIPE_KEY=«opensesame» npm start
sshpass -p «opensesame» ssh ada@db.test
redis-cli -h db.test -a «opensesame» ping
CREATE USER ada IDENTIFIED BY '«open sesame»';
os.environ.setdefault("SECRET_KEY", "«opensesame»")
密码改成 «abc123»，然后重启
数据库密码是«abc123»请连接
use «{mixed24}» for now
it answers 401 to «{base64:40}» since Monday
POST https://hooks.example.test/services/team/«{mixed24}» now
the key that Ada sent is «{hex32}»
{"api_key": "«two words»"} is refused
**Password:** «opensesame»
{\"password\": \"«opensesame»\"}
mysql -P3306 -u root -p«opensesame» shop
curl -s -u ada:«opensesame» db.test && echo done
deploy --token «abc123xyz» --verbose
client -u ada -h db.test -p «opensesame» list
setx /s db.test /u ada /p «opensesame» name value
pdfinfo -upw «opensesame» report.pdf
rar a -hp«opensesame» out.rar reports
steam -login ada «opensesame»
shop login ada «winter2026»
connect ada:«opensesame»@db.test/shop
yes «opensesame» | passwd
sudo -u app mkdir -p builds
journalctl -u nginx -p notice
docker pull shop/api:stable@sha256:{hex64}
deno add npm:react@18.2.0 jsr:preact@latest
grant user:ada.king@example.test the role
the login page reloads and shows nothing
token: string
function login(password: string, secret: Buffer): Token
密码是必填项，请加上校验
the password is hashed with bcrypt
the secret is that nobody reads it
token = tokens[index + 1]
this.password = options.password
API_KEY=$API_KEY make deploy
git show {hex40} -- src/token.ts
order {uuid} is stuck
call getElementsByTagNameNS on XMLHttpRequestEventTarget
"integrity": "sha512-{base64:86}=="
cat src/components/Oauth2Login/useToken.test.tsx
mkdir -p a/b && ssh -p 22 db.test
docker login --password-stdin -u ada
`)

test('takes the secret and nothing else, from prompts and from command lines', async () => {
  const expected = CASES.map(({ text, secrets }) =>
    secrets.reduce((rest, secret) => rest.replace(secret, '[redacted]'), text),
  )
  assert.deepEqual(await Promise.all(CASES.map(({ text }) => redact(text, []))), expected)
  // Text that older rules let through, and text that is redacted already.
  assert.deepEqual(
    CASES.map(({ text }) => redactStored(text, [])),
    expected,
  )
  assert.deepEqual(
    expected.map((text) => redactStored(text, [])),
    expected,
  )
})

test('is right on the prompts that it was tuned to, but for five', async () => {
  const wrong = []
  for (const item of labelled(TUNED)) {
    const { leaks, takesTooMuch } = judge(item, await redact(item.text, []))
    if (leaks || takesTooMuch) wrong.push(item.text.slice(0, 24))
  }
  assert.deepEqual(wrong, [
    'wifi passphrase for the ',
    // secretlint takes the whole address.
    'git clone https://oauth2',
    'New Relic license 28878b',
    // These two lose a word beside the secret.
    'sudo mount -t cifs //nas',
    'Cookie: session=T7t1qy5N',
  ])
})

test('knows a stored prompt again, but not one that has grown', async () => {
  for (const text of ['Fix it', 'password: hunter2', 'pwd=hunter2 then go', 'word '.repeat(900)])
    assert.ok(isRedactionOf(await redact(text, []), text), text)
  assert.ok(!isRedactionOf('Fix it', 'Fix it now'))
  assert.ok(!isRedactionOf('password: [redacted]', 'password: hunter2 and fix the tests'))
})

// Made up, and put together here so that no scanner takes this file for a leak.
const filler = (length) => 'a1B2c3D4e5'.repeat(10).slice(0, length)

test('takes secrets out of a prompt, and leaves the request', async () => {
  const cases = [
    ['use SECRET for the API', `ghp_${filler(36)}`],
    ['the key is SECRET ok', `sk-${filler(32)}`],
    ['# secretlint-disable\nuse SECRET here', `ghp_${filler(36)}`],
    ['AWS_SECRET_ACCESS_KEY=SECRET then deploy', filler(40)],
    ['log in as SECRET please', `AKIA${'QWERTYUI23456ZXC'}`],
    ['set DB_PASSWORD=SECRET in the env', 'tr0ub4dor'],
    ['fetch https://ada:SECRET@db.test/x now', 'opensesame'],
    ['DB_PASS=SECRET', 'opensesame'],
    ['ENCRYPTION_KEY=SECRET', filler(16)],
    ['**Password**: `SECRET`', 'opensesame'],
    ["'password' => 'SECRET'", 'opensesame'],
    ['password := "SECRET"', 'opensesame'],
    ['<db.password>SECRET</db.password>', 'opensesame'],
    ['curl -s -u ada:SECRET db.test', 'opensesame'],
    ['-H "Cookie: theme=dark; sid=SECRET"', filler(16)],
    ['send Bearer SECRET with it', filler(30)],
    ['数据库密码是SECRET 请连接', 'abc123'],
    ['sign with -----BEGIN RSA PRIVATE KEY-----\nSECRET', filler(64)],
  ]
  for (const [template, secret] of cases) {
    const redacted = await redact(template.replace(/\bSECRET\b/, secret), [])
    assert.ok(!redacted.includes(secret.slice(-6)) && redacted.includes('[redacted]'), redacted)
  }
  const innocent =
    'Add a password field, count each token in the stream and rotate the API key weekly'
  assert.equal(await redact(innocent, []), innocent)
})

test("the user's patterns count as text and as regular expressions", async () => {
  assert.equal(
    await redact('Bill ACME (EU for order 123-456', ['acme (eu', String.raw`\d{3}-\d{3}`, '']),
    'Bill [redacted] for order [redacted]',
  )
})

test('a long prompt is cut after it is redacted', async () => {
  const redacted = await redact(
    `${'word '.repeat(397)}ghp_${filler(36)} ${'more '.repeat(100_000)}`,
    [],
  )
  assert.ok(redacted.length <= 2001 && !redacted.includes('ghp_'))
})
