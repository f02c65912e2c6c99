// Invented prompts and command lines, model-labelled. «...» marks a secret, and all other text must stay.
// {hex32}, {mixed24} and the like stand for random text of that alphabet and length, so that no scanner takes this file for a leak.
import { seeded } from '../support/random.js'

/** Held out for earlier versions of the rules, and then used to improve them. */
export const TUNED = String.raw`
Staging is down again. You can get in with ops / «Winter2026!» if you need to look
here's the new webhook signing secret «whsec_{mixed32}», update the handler
I rotated it, use «{mixed40}» from now on
The admin account's password was changed to «blue-Otter-91» yesterday
connect with psql "host=db user=app password=«s3cr3tpw» sslmode=require"
PGPASSWORD=«marmalade» psql -h db -U app -c 'select 1'
export TWILIO_AUTH_TOKEN=«{hex32}»
docker login -u robot -p «{mixed20}» registry.example.test
our Mailgun key is «key-{hex32}» and the domain is mg.example.test
put «{base64:44}» in the vault under jwt
curl -H 'X-Api-Key: «{hex32}»' https://api.example.test/v1/items
curl "https://maps.example.test/geo?q=Oslo&key=«{mixed32}»&format=json"
mongosh --username root --password «Tr1cky#Pass» shop
ALTER ROLE app WITH PASSWORD '«correct horse battery»';
wifi passphrase for the test rig: «purple monkey dishwasher»
openssl pkcs12 -export -passout pass:«changeit99» -out a.p12
keytool -list -keystore app.jks -storepass «andr0idkeys»
const client = new Client({ apiKey: "«{mixed28}»", region: "eu" })
app.config["SECRET_KEY"] = "«dev-only-9f3k»"
os.getenv("DB_PASSWORD", "«postgres123»") should have no default
conn = connect("db", "app", "«{mixed16}»") fails with error 1045
测试环境的密码为 «Qwe123456»，账号是 admin
把 token 换成 «{mixed32}» 再试一次
数据库口令：«root@2026»，端口 3306
Das Passwort ist «Sommer2025» für den Testserver
la contraseña es «gatoNegro7»
echo '«hunter22»' | sudo -S apt-get update
gh auth login --with-token <<< «ghp_{mixed36}»
SENTRY_DSN=https://«{hex32}»@o1.ingest.example.test/42
AccountName=acme;AccountKey=«{base64:88}»;EndpointSuffix=core.example.test
The client secret for the sandbox app is «{mixed8}~{mixed24}» and expires in May
login with user demo, pwd «demo1234»
bot token «123456789:{mixed35}» stopped working
htpasswd -b .htpasswd ada «lovelace1815»
npm config set //registry.example.test/:_authToken «{uuid}»
the datadog app key, «{hex40}», needs to go in the CI settings
kubectl create secret generic db --from-literal=password=«Zx81spectrum»
ssh-keygen -t ed25519 -N '«long walk home»' -f id_test
amqp://worker:«r4bbitH0le»@queue.example.test:5672/jobs times out
smtp_pass: «{lower16}»
Try «{upper20}» as the licence code
ldapsearch -x -D cn=admin -w «dirM4nager» -b dc=example
Revert {hex40} and explain what it broke
cherry-pick {hex8} and {hex12} onto the release branch
Request {uuid} returned a 500, find out why
The image is app@sha256:{hex64}, pin it in the chart
Rename AbstractSingletonProxyFactoryBean2 to something shorter
convertUtf8ToBase64UrlSafeString drops the padding
interface Login { user: string; password: string; token?: string }
def sign(secret: bytes, token: Optional[str] = None) -> str:
The password is required, so show an error when it is empty
The token is expired after 15 minutes, add a refresh
the API key is read from the environment, keep it that way
Set max_tokens=4096 and temperature=0.2
token = lexer.next_token() raises at the end of the file
password = request.form["password"] must be hashed before it is saved
const apiKey = process.env.OPENAI_API_KEY
export GITHUB_TOKEN=$(gh auth token)
password: ${'$'}{{ secrets.DB_PASSWORD }} is empty on forks
Change the password field to type="password" and add a show button
Move the secret to AWS Secrets Manager
Make the password at least 12 characters long
密码长度至少 8 位，否则提示错误
密钥是从配置文件读取的，不要改
用户忘记密码：发送重置邮件
mkdir -p build/out && cp -a assets build/out
ssh -p 2222 deploy@host.example.test uptime
docker run -p 8080:80 -e MODE=test nginx:1.27-alpine
mysql -u root -p shop < dump.sql
git log -p --since=2.weeks -- src/auth/token.ts
grep -rn "password" src/ --include=*.py
pytest tests/test_oauth2_token_refresh_v2.py::test_401_then_retry -x
Open node_modules/.pnpm/@babel+core@7.24.5/node_modules/@babel/core/lib/index.js
The build made dist/assets/index-B7xK2mQp.js, which is 2 MB
Use TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 only
Target x86_64-unknown-linux-musl and aarch64-apple-darwin
The migration is 20260114093012_add_index_to_users_email.rb
See https://example.test/acme/shop/pull/4821#discussion_r1849203711
sort_key=created_at and primary_key=True are both ignored
The cache key is user:42:profile, and it never expires
Switch the model to claude-3-5-sonnet-20241022 or Qwen2.5-Coder-32B-Instruct
--password-file=/run/secrets/db is not honoured
Error: invalid token: unexpected end of input
credentials: 'include' is missing from the fetch call
Store the token in localStorage under auth_v2
I put the test login in the ticket but it's qa@example.test with password «Qa!test2024»
this is the key they emailed me: «{mixed36}» - wire it into the client
Our Algolia admin key «{hex32}» is in the frontend bundle, move it
grafana is admin:«Gr4fana!x» on port 3000
set the root password to «changeMeNow» in the compose file
MYSQL_ROOT_PASSWORD: «topsecret»
JWT_SIGNING_SECRET="«keyboard cat»"
SLACK_WEBHOOK=https://hooks.example.test/services/T01/B02/«{mixed24}»
vault login «hvs.{mixed24}»
aws configure set aws_secret_access_key «{base64:40}»
wget --user=ada --password=«n0tsosecret» https://files.example.test/a.zip
smbclient //nas/share -U 'ada%«Fam1lyPics»'
git clone https://oauth2:«glpat-{mixed20}»@git.example.test/a/b.git
gpg --batch --passphrase «owl-hat-tree» -d backup.gpg
echo "deploy:«D3pl0yer!»" | chpasswd
Server=db;Database=shop;User Id=sa;Password=«Str0ng!Pass»;Encrypt=true
headers = {"Authorization": "Token «{hex40}»"}
stripe.api_key = "«rk_test_{mixed24}»"
ftp.login("backup", "«b4ckup2025»") hangs
auth=("elastic", "«{mixed20}»") gives a 403
spring.datasource.password=«springboot»
账号 test01 密码 «Aa123456» 登录不上
这是新的 key：«{mixed32}»，帮我更新配置
服务器的 root 密码我改成了 «Xy9#kkLm»
パスワードは «sakura2025» です
пароль от базы «Moskva2024»
The PIN for the keystore is «482913»
my secret is «ilovemycat77», use it to sign the cookies
the old token «{mixed30}» was revoked and the new one is «{mixed30}»
heroku config:set SESSION_SECRET=«{hex64}»
terraform apply -var 'db_password=«Terr4form»'
TOTP seed «{upper32}» for the test user
use the credentials svc_report / «R3port!ng» for the warehouse
pass: «letmein»
<add key="ApiSecret" value="«{mixed22}»" />
Bisect between {hex7} and {hex40}
The trace id is {hex32}, look at the spans
The token bucket refills at 100/s, make it 250
Hash the password with argon2id, not sha256
Password reset emails go to /auth/reset?step=2 and 404
Add a PasswordStrengthMeterV2 component
secret_name = "prod/db/main" should come from a variable
let token: Option<&str> = None;
func Check(password string, token *jwt.Token) error {
self.api_key = api_key or settings.API_KEY
if password == confirm_password: save()
The API key is optional for localhost
the password was changed on 2026-03-01 but sessions stayed alive
Tokens are split on UTF-16 boundaries, fix that
TOKEN_TTL=3600 PASSWORD_MIN_LENGTH=12 npm test
PARTITION_KEY=tenant_id is wrong, use the user's id
tar -czpf backup-2026-01-02T03-04-05Z.tar.gz /srv/app
kubectl logs web-7d9f8b6c54-x2lkq -n prod -p
kubectl get secret db-credentials-v2 -o yaml
psql -h localhost -p 5432 -U app -W
openssl genrsa -out private_key_2048.pem 2048
curl -u "$USER:$TOKEN" https://api.example.test/v2/me
go test ./internal/k8sclient/... -run TestReconcileIPv6DualStack
The crash is in _ZN4core3ptr13drop_in_place17h{hex16}E
glTexImage2DMultisample and vkCmdDrawIndexedIndirectCountKHR are missing
Use i18next-browser-languagedetector@8.0.0
The instance is i-0{hex16} in eu-west-1
密码框要支持显示和隐藏
token 过期时间改成 30 分钟
密码用 bcrypt 加密后再存
Forgot password: the link is broken on mobile
Rename access_token to accessToken everywhere
the secret key is in .env.local, do not commit it
Replace the key press handler with onKeyDown2
"password": "Enter your password" needs a German text
can you check why the cron job fails, the sftp password is «Harbour7lights» btw
New Relic license «{hex32}NRAL» goes in newrelic.yml
We got a fresh key from the vendor: «{mixed48}»
The basic auth for preview deploys is team / «preview2026»
REDIS_URL=redis://:«c4cheMoney»@cache:6379/0
OPENAI_API_KEY="«sk-proj-{mixed48}»" python eval.py
rabbitmqctl add_user worker «Bunny55hop»
influx setup --username admin --password «timeseries» --org acme
az login --service-principal -u app -p «{mixed34}» --tenant acme
mc alias set local http://minio:9000 minioadmin «{mixed20}»
DATABASES = {"default": {"USER": "app", "PASSWORD": "«django4ever»"}}
process.env.COOKIE_SECRET ||= '«tabby-cat-9»'
new BasicAWSCredentials("id", "«{base64:40}»")
ansible_become_pass: «r00tbeer»
signingConfig { keyPassword "«rel3aseKey»" }
x-functions-key: «{base64:54}==»
I changed my password, it's «Tulip&Moss4» now
use password «qwerty» for all the seed users
the encryption key should be «{hex64}» in production
邮箱授权码是 «{lower16}»，用它发邮件
redis 的密码是«foobared»，连不上
管理员账号 admin / «Admin@123»
le mot de passe est «Bonjour75»
sudo mount -t cifs //nas/x /mnt -o username=ada,password=«n4sb0x»,vers=3.0
7z a -p«Arch1ve!» out.7z reports/
twine upload -u __token__ -p «pypi-{mixed60}» dist/*
Cookie: session=«{mixed40}»
the refresh token I got back is «1//{mixed50}» and it is rejected
ngrok config add-authtoken «{mixed27}_{mixed21}»
recovery codes: «{hex5}-{hex5}» «{hex5}-{hex5}»
Why did {hex10} change the lockfile?
The checksum should be {hex64}
Password must match ^(?=.*[A-Z]).{8,}$ on the client too
Add a "Confirm password" input under the password one
The token is stored in an HttpOnly cookie
tokens: Vec<Token> should be a slice
password: z.string().min(8)
secret = load_secret("db")
api_key: str | None = None
The CSRF token is missing on POST /v2/orders
Rotate the secret every 90 days with a Lambda
count the tokens with cl100k_base
Set the password expiry to 30days in the policy
passwordHash = await bcrypt.hash(password, 12)
make the admin page load in under 200ms!
User signup fails on iPhone15 with Safari17
docker compose -p shop2 up -d
cargo test -p serde_json --features raw_value
unzip -p bundle.zip manifest.json
rsync -avP --exclude .git ./ web01:/srv/app
echo $DOCKER_TOKEN | docker login -u ci --password-stdin
ssh-keygen -t rsa -b 4096 -f ~/.ssh/id_rsa_ci
Port MPU6050_ReadAccelXYZ and HAL_I2C_Mem_Read_DMA to the new board
ERR_SSL_VERSION_OR_CIPHER_MISMATCH on https://a.example.test:8443
Upgrade to org.springframework.boot:spring-boot-starter-oauth2-client:3.2.1
The snapshot is __snapshots__/DatePickerV2.a11y.test.tsx.snap
登录时密码错误三次就锁定账号
token 是怎么刷新的？
The test should pass: expected 3, got 4
pin the version to 18.20.4
rabbitmqctl add_user billing «marmalade»
ssh into the box as deploy, pw is «Tr0mbone!», and check why nginx is down
net user backupsvc «Autumn#2031» /add
The staging login is qa@shop.test / «pelican42», try the checkout flow
psql "host=db.test user=app password=«sunflower» dbname=shop" -c 'select 1'
keytool -list -keystore release.jks -storepass «gingerbread»
7z a -p«lighthouse9» backup.7z exports/
http -a maria:«olivetree» GET api.test/v1/orders
nmcli dev wifi connect Office-5G password «bluekettle»
sqlplus scott/«tigerlily»@orcl @migrate.sql
use the sandbox key «{hex40}» for the payment tests, not the live one
wget --user=ci --password=«raincoat» ftp://files.test/nightly.tar
ipmitool -I lanplus -H 10.0.0.8 -U ADMIN -P «calvinist» power status
ALTER ROLE reporting WITH LOGIN PASSWORD '«quiet harbour»';
kubectl create secret generic db --from-literal=password=«w1nterberry»
my creds are tomasz and «Zielony77», can you script the login
vault login «hvs.{mixed24}»
npm config set //registry.example.test/:_authToken «{uuid}»
管理员账号 admin，密码 «Lantern2029»，帮我测一下登录
lftp -u uploader,«driftwood» files.test
gpg --batch --passphrase «"correct otter staple"» -d dump.gpg
the PIN on the test phone is «482913»
mosquitto_pub -h broker.test -u sensor -P «thistle» -t room/1 -m 21
aws configure set aws_secret_access_key «{base64:40}»
$cred = ConvertTo-SecureString "«Harvest!88»" -AsPlainText -Force
smtp user is noreply, and for the password use «candlewick»
curl -H "X-Api-Key: «{hex32}»" localhost:8080/health
I changed it to «Walnut-Grove-19», the old password expired yesterday
influx -username admin -password «riverstone» -database metrics
conn = ftplib.FTP("files.test", "backup", "«nightowl5»")
Add a "forgot password" link under the login form
docker run -u 1000:1000 -p 8080:80 -v data:/var/lib/app shop:latest
Why does the login page reload twice after a wrong password?
git push -u origin feature/password-reset
rsync -avP --exclude node_modules ./ deploy@web1.test:/srv/app
the token bucket refills too slowly, make the rate configurable
kubectl get secret db-credentials -n staging -o yaml
cargo test -p auth_service --release -- login_flow
Rename passwordHash to passwordDigest in all models
sort -u -k2,2 users.tsv | head -20
pytest tests/test_login.py -k "password and not slow" -p no:cacheprovider
Move the API key check into a middleware and pass the user along
gh auth login --hostname git.example.test --web
ssh -i ~/.ssh/id_ed25519 -p 2222 admin@bastion.test uptime
The secret santa draw must never pair someone with themselves
useradd -m -s /bin/bash -G docker deploy
openssl req -new -key server.key -out server.csr
make the second pass skip files that the first pass already formatted
psql -U postgres -h localhost -p 5433 -d shop_test
登录失败三次后锁定账号，密码错误要有提示
cp -p config/secrets.example.yml config/secrets.yml
ansible-playbook site.yml --ask-vault-pass --limit web
When the user is admin, show the audit tab (see PR #4821)
npx prisma migrate dev --name add_password_reset_token
chown -R www-data:www-data storage && chmod 600 .env
set password expiry to 90 days in the policy module
docker login ghcr.test -u ada --password-stdin < token.txt
redis-cli --scan --pattern 'session:*' | wc -l
The key of the cache should include the locale and the user id
tar -czpf backup-2031-04.tgz --exclude=.git project
`

/** No rule was changed after a run on these. Whoever tunes to them needs a new set. */
export const HELD_OUT = String.raw`
mysqladmin -u root password "«juniperberry»"
the wifi at the venue is GuestNet, key «lemonTart44»
smbclient //nas/share -U 'ops%«foxglove»' -c ls
Can you log in to grafana? user admin, pass «cobblestone»
snowsql -a acme -u etl --password «Glacier_2030» -q 'select 1'
jarsigner -keystore app.jks -keypass «windmill» app.apk release
cqlsh db.test -u cassandra -p «hazelwood»
here's the token for the bot: «{hex32}», keep it out of git
clickhouse-client --host ch.test --user default --password «mossyrock»
db = psycopg2.connect(host="db.test", user="app", password="«tealeaf»")
xfreerdp /v:win.test /u:lena /p:«Bramble!7»
root password on the new VM: «saffronhill»
git remote set-url origin https://kai:«pinecone»@git.test/shop.git
openssl enc -aes-256-cbc -k «tumbleweed» -in dump.sql -out dump.enc
测试环境的账号是 tester，口令 «qingtian88»
security unlock-keychain -p «buildbox» login.keychain
I set the sudo password to «Meadow2032», use it if apt asks
gh secret set NPM_TOKEN --body «{hex40}»
svn checkout --username pat --password «orchard» svn://code.test/trunk
server.login("alerts@shop.test", "«kingfisher»")
vncpasswd gave me «r3dpanda», connect on :1
neo4j-admin dbms set-initial-password «waterlily»
export PGPASSWORD='«slow river 9»' && pg_dump shop
ask Dana if «Biscuit-Tin-55» still works for the router
qpdf --decrypt --password=«inkwell» scan.pdf open.pdf
Das Passwort für den Testserver lautet «Kastanie31»
twine upload -u __token__ -p «pypi-{mixed24}» dist/*
the door code for the lab is «7391#», not needed for the script
ldapsearch -x -D cn=admin,dc=shop -w «starling» -b dc=shop
set JWT_SECRET to «blue-whale-morning» in the compose file
Show a strength meter beside the password field
kubectl port-forward -n auth svc/keycloak 8443:443
The login test is flaky on Firefox 128, find out why
pip install -U requests -q && python -m pytest -p no:randomly
Use the password manager's autofill attributes on both inputs
git log --author=ada -p --since=2.weeks -- src/auth
explain how the refresh token rotation works in session.ts
ssh-keygen -t ed25519 -C ada@laptop -f ~/.ssh/deploy
add a PIN screen that locks after 5 wrong tries
scp -P 2200 build.tgz deploy@web2.test:/tmp/
The admin user should not be able to delete their own account
docker exec -u root -it shop_db_1 bash
for the password use the same validation as on the signup form
terraform plan -var-file=staging.tfvars -out plan.bin
we changed it to Argon2id last year, check the old password hashes still verify
openssl x509 -in cert.pem -noout -dates
go test ./internal/auth/... -run TestLogin -count=1
密码输入框要支持显示和隐藏
npm run build -- --mode staging && npx serve -l 5000 dist
connect("db.test", "shop", "readonly") times out after 30s
ls -la ~/.aws && aws sts get-caller-identity --profile dev
Secrets should come from the environment, never from config.json
usermod -aG sudo deploy && passwd -l root
sign in with Google and GitHub should share one callback
rg -n "api_key" --type py -l
mvn -U -P release clean package
Bump the auth library to 4.2.1 and fix what breaks
http -a $USER:$TOKEN GET api.test/v1/me
Why is the password column nullable in migration 0042?
helm upgrade shop ./chart --set image.tag=v1.14.2 --wait
`

const LOWER = 'abcdefghijklmnopqrstuvwxyz'
const ALPHABETS = {
  hex: '0123456789abcdef',
  lower: LOWER,
  upper: `${LOWER.toUpperCase()}0123456789`,
  mixed: `${LOWER}${LOWER.toUpperCase()}0123456789`,
  'base64:': `${LOWER}${LOWER.toUpperCase()}0123456789+/`,
}

/** Each line as `{ text, secrets, rest }`, where `rest` is the words that must stay. */
export function labelled(lines) {
  const random = seeded(1)
  const draw = (_, kind, length) =>
    Array.from({ length }, () => ALPHABETS[kind][random.below(ALPHABETS[kind].length)]).join('')
  return lines
    .trim()
    .replaceAll('{uuid}', '{hex8}-{hex4}-{hex4}-{hex4}-{hex12}')
    .replace(/\{(hex|lower|upper|mixed|base64:)(\d+)\}/g, draw)
    .split('\n')
    .map((line) => ({
      text: line.replace(/[«»]/g, ''),
      secrets: Array.from(line.matchAll(/«(.*?)»/g), (match) => match[1]),
      rest: line.replace(/«.*?»/g, ' ').match(/[\p{L}\p{N}]+/gu) ?? [],
    }))
}

/** A secret has leaked if any six characters of it in a row are left. Too much was taken if any other word is gone. */
export function judge({ secrets, rest }, redacted) {
  const pieces = secrets.flatMap((secret) =>
    Array.from({ length: Math.max(1, secret.length - 5) }, (_, at) => secret.slice(at, at + 6)),
  )
  return {
    leaks: pieces.some((piece) => redacted.includes(piece) && !rest.join(' ').includes(piece)),
    takesTooMuch: rest.some((word) => !redacted.includes(word)),
  }
}
