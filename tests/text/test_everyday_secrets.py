"""Both sides of masking: the forms in which secrets turn up, and what only looks like them."""

import json

import pytest

from ctxsieve.text.plain import as_name
from ctxsieve.text.secrets import mask, untagged

# The values are assembled here, so that no scanner takes this file for a leak.
RANDOM = "Zq3xT9vLm2Kp8Rw5" + "Yb7Nc4Hd6Fg1Js0AeUi3Oo9X"
HEX = "9f86d081884c7d65" + "9a2feaa0c55ad015"
BASE64 = "YWRtaW46czNjcjN0" + "LXBhc3N3MHJk"
SYMBOLS = "aB3xY9kk&m#Q!z(7*"
WEAK, WORD = "hunter22", "letmein"

PASSWORD_FORMS = [
    '{"user": "app", "password": "@"}',
    "{'password': '@'}",
    "database:\n  password: @\n  port: 5432",
    'db_password = "@"',
    "db_password=@",
    "DB_PASS=@",
    "export PGPASSWORD='@'",
    "      - POSTGRES_PASSWORD=@",
    "      MYSQL_ROOT_PASSWORD: @",
    "docker run -e MYSQL_PWD=@ mysql",
    "ENV DB_PASSWORD=@",
    'SECRET_KEY = "@"',
    "app.config['SECRET_KEY'] = '@'",
    "[client]\npassword = @",
    "spring.datasource.password=@",
    "Server=db;User Id=sa;Password=@;Encrypt=true",
    "Driver={x};Uid=sa;Pwd=@;",
    "'password' => '@',",
    "define('DB_PASSWORD', '@');",
    'password := "@"',
    'password: str = "@"',
    'connect(host="db", password="@")',
    "<password>@</password>",
    '<add key="SmtpPassword" value="@" />',
    "- name: DB_PASSWORD\n  value: @",
    '{"name": "DB_PASSWORD", "value": "@"}',
    "mysql -u root -p@ shop",
    "mysqldump -h db -p'@' shop",
    "curl -s -u admin:@ https://example.org",
    "tool login --password @ --verbose",
    "tool login --password=@",
    "sshpass -p '@' ssh box",
    "docker login -u me -p @ registry.example.org",
    "redis-cli -h cache -a @ ping",
    "CREATE USER app WITH PASSWORD '@';",
    "CREATE USER 'app' IDENTIFIED BY '@';",
    "machine example.org login me password @",
    "machine example.org\n  login me\n  password @\n",
    "db.example.org:5432:shop:app:@",
    "*:*:*:postgres:@",
    "postgres://app:@@db:5432/shop".replace("@@", "@\0"),
    "app:@@tcp(db:3306)/shop".replace("@@", "@\0"),
    "jdbc:postgresql://db/shop?user=app&password=@&ssl=true",
    "apiVersion: v1\nkind: Secret\nstringData:\n  dsn: @\n",
    "config/db.yml:4:password: @",
    "zip -r -P @ out.zip docs",
    "7z a -p@ out.7z docs",
    "ldapsearch -x -D cn=admin -w @ -b dc=example",
    "htpasswd -bc .htpasswd ann @",
    "smbclient //nas/share -U 'ann%@'",
    'echo "@" | docker login -u ci --password-stdin',
    "echo 'ann:@' | chpasswd",
    "jdbc:oracle:thin:app/@\0db:1521/shop",
]
# Other things stand in these places too, so that only a value that looks the part is masked.
LOOSE_FORMS = [
    "setx DB_PASSWORD @",
    "any-tool -u ann -p @ sync",
    'ConvertTo-SecureString "@" -AsPlainText',
    "A temporary password is generated for root\0localhost: @",
    "Use the following password to proceed:\n\n@\n",
    'variable "db_password" {\n  type = string\n  default = "@"\n}',
    '{"Name": "/prod/db/password", "Type": "SecureString", "Value": "@"}',
    "<key>Password</key>\n<string>@</string>",
    '<property name="connection.password">@</property>',
    'properties.put("password", "@");',
    "| password | @ |",
    'factory.setPassword("@");',
    'Config { password: Some("@") }',
    "net user ann @ /add",
    'ssh-keygen -t ed25519 -N "@" -f keys/id_2',
    "Export,,,\nname, password, note,\n\nann, @, first,",
    'name,password,note\n"Lee, Ann",@,first\nbob,,none',
    " id | password\n----+---------\n  1 | @\n(1 row)",
]
TOKEN_FORMS = [
    "X-API-Key: @",
    "curl -H 'x-api-key: @' https://example.org",
    "PRIVATE-TOKEN: @",
    "Authorization: Token @",
    "authorization: @",
    "assert 'Bearer @' == header",
    "Cookie: theme=dark; sid=@",
    "Set-Cookie: connect.sid=@; Path=/; HttpOnly",
    "GET /cart;jsessionid=@ HTTP/1.1",
    '{"access_token":"@","expires_in":3600}',
    '{"sessionToken": "@"}',
    "aws_session_token = @",
    "aws configure set aws_secret_access_key @",
    "//registry.example.org/:_authToken=@",
    "_auth = @",
    '{"auths": {"example.org": {"auth": "@"}}}',
    "users:\n- name: me\n  user:\n    token: @",
    "    client-key-data: @",
    "apiVersion: v1\ndata:\n  ca: @\nkind: Secret\n",
    '{"apiVersion": "v1", "data": {"ca": "@"}, "kind": "Secret"}',
    "secret_key_base: @",
    "const apiKey = '@';",
    "STRIPE_KEY=@",
    "client_secret=@&grant_type=refresh",
    "https://example.org/v1?api_key=@&q=1",
    "level=info msg=refreshed token=@ user=7",
    "gh auth login --token @",
    "https://example.org/a?X-Amz-Expires=60&X-Amz-Signature=@",
    "https://example.org/a?X-Goog-Signature=@&alt=media",
    "https://example.org/a?sv=2022-11-02&amp;sig=@&amp;sp=r",
    r'{"url": "https://example.org/a?sp=r\u0026sig=@\u0026sv=2"}',
    "GET /callback?code=@&state=7 HTTP/1.1",
    "npm config set //example.org/:_authToken @",
    "API_KEY_EUROPE=@",
    "**API token:** `@`",
    "/login?next=%2Fapi%3Faccess_token%3D@%26a%3D1",
    '"Jwt": {\n  "Issuer": "shop",\n  "Key": "@"\n}',
    "Unseal Key 1: @",
    ".example.org\tTRUE\t/\tTRUE\t0\tsid\t@",
]
EVERYDAY = [
    *((form, value) for form in PASSWORD_FORMS for value in (WEAK, WORD, RANDOM[:14])),
    *((form, value) for form in TOKEN_FORMS for value in (RANDOM, HEX, BASE64)),
    *((form, value) for form in LOOSE_FORMS for value in (RANDOM[:14], "Summer2024!")),
    ("EMAIL_HOST_PASSWORD = '@'", "qzvk wmrt hplx bdnc"),
    ('psk="@"', "blue horse 42"),
    ('MNEMONIC="@"', " ".join(["orbit", "lamp", "tiger"] * 4)),
    ("ann:$6$@:19700:0:99999:7:::", f"{RANDOM[:8]}${RANDOM}"),
    *((form, f"{RANDOM}aB3=") for form in ("fernet_key = @", '{"keyName": "key1", "value": "@"}')),
    ("token\t@", "wrjzv7gbazthi0htairoyiwntiu2nd36"),
    *((form, SYMBOLS) for form in ("DB_PASSWORD='@'", "DB_PASSWORD=@", '"password": "@"')),
    ("BOT_TOKEN=@", f"123456789:AA{RANDOM[:33]}"),
    ("POSTGRES_PASSWORD: @", "orchard"),
    ("POSTGRES_PASSWORD=@", "mysecretpassword"),
    ("BACKUP_PASSPHRASE='@'", "correct horse battery staple"),
    ("the staging password is @ if you need it", WEAK),
    ("requirepass @", WEAK),
    ("PGPASSWORD=@ psql -h db", "blue_horse"),
    ("Try DB_PASS=@. Then run it.", WORD),
    *(
        (form, value)
        for form in ("  password: @", 'password = "@"', "amqp://app:@\0queue")
        for value in ("Summer2024!", "hunter2pw", "Password1", "super-secret")
    ),
]
NO_SECRETS = [
    *(form.replace("@", "description") for form in LOOSE_FORMS[:1] + LOOSE_FORMS[3:5]),
    f"Created a token with the id: {HEX}\nusage: tool --passphrase PHRASE",
    "POSTGRES_PASSWORD: postgres\npassword = 'changeme'\nlogin(password='testpass')",
    "client_secret: this.#clientSecret,\nconst password = utils$1.get(auth);",
    "const withAuth = x509Authentication ? a : b; env.ZAI_API_KEY = env.Z_AI_API_KEY;",
    "return {\n  user,\n  password: decoded\n};",
    '{"token": "variable-2", "sessionKey": "agent:main:42", "botToken": "123456:ABC..."}',
    "Pass --token or --password instead. A library is identified by 'name'.",
    f"https://example.org/badge.svg?token={RANDOM[:10]}\nNext page token: {RANDOM}",
    f"https://example.org/a?X-Amz-SignedHeaders=host&code=404\nTOKEN_ADDRESS=0x{HEX}",
    f"The key fingerprint is:\nSHA256:{RANDOM}\nrefs/heads/auth {HEX}",
    f'{{"key": "{HEX}", "partitionKey": "{RANDOM}"}}\nid,token_count\n{HEX},7',
    'kSecret="AWS4$AWS_SECRET_KEY" a?Password=$NM_sha256&a=1 -password "pass:$pfxPassword"',
    "clientSecret: env.AUTH_AD_B2C_SECRET,\nCLIENT_SECRET=<copy the value here>",
    "curl -o $(date -u +%H:%M).log -u %USER%:%PASS% example.org",
    "Authorization: AWS4-HMAC-SHA256 SignedHeaders=host",
    "docker run -u root -p 8080:80 app; psql -U app -p 5432; unzip -p a.zip",
    "client_secret=settings.OAUTH_SECRET",
    "client_secret=settings.OAUTH2_SECRET,",
    "PRIVATE_KEY=~/.ssh/id_ed25519",
    "DB_PASSWORD_FILE=/run/secrets/db PWD=/home/me OLDPWD=/srv",
    "uses: docker://alpine:3.19@sha256:" + HEX * 2,
    'fmt.Sprintf("postgres://%v:%v@%v/%v", u, p, h, d)',
    "postgres://user:password@localhost/db",
    "git switch sk-2041-AddExport-v2",
    """dsn = "password="+word+"&ssl=1"; $option = '--password='.$config['word'];""",
    "connect(user=user, password=password)",
    "def login(password: str, token: Optional[str] = None):",
    "    password: string;\n    secret: Uint8Array\n    password: str",
    "self.password = hashed\n    password = given\nconst token = tokens[i++]",
    "password = os.environ['DB_PASSWORD']",
    "PASSWORD=$(cat secret) TOKEN=${{ secrets.TOKEN }} API_KEY=<your-key> SECRET_KEY=$KEY2",
    '{"password": "Password", "confirmPassword": "Mot de passe", "newPassword": "비밀번호"}',
    "'password' => 'required|min:8'",
    'PASSWORD = "password"; TOKEN_KEY = "auth_token"; autocomplete_password = "new-password"',
    '{"token": "Identifier", "key": "user:1042:profile", "max_tokens": 4096, "pass": 1200}',
    f'{{"nextPageToken": "{RANDOM}", "public_key": "{RANDOM}"}}',
    "--- PASS: TestLogin2Factor (0.01s)\nPASS: test_0042_login.sh\n# pass 1204",
    "Failed password for root from 203.0.113.9 port 22 ssh2",
    'FATAL: password authentication failed for user "app"',
    "cat: /etc/passwd: Permission denied",
    "usage: tool [--password PASSWORD] [--token TOKEN]\n  --password  the account's password",
    "docker run --name mysql -p3306:3306 mysql; mysql -u root -p shop; mkdir -p a/b",
    "session_id=550e8400-e29b-41d4-a716-446655440000",
    "apiVersion: v1\ndata:\n  mode: production\nkind: ConfigMap\n---\nkind: Secret\n",
    "secretKeyRef:\n  name: db-credentials\n  key: password",
    f'BEGIN = "-----BEGIN PRIVATE KEY-----"\nlimit = compute_the_limit("{"a" * 40}")\n'
    'END = "-----END PRIVATE KEY-----"',
]


def filled(form, value):
    return form.replace("@", value).replace("\0", "@")


def masked(text):
    return untagged(mask(text.encode()).decode())


@pytest.mark.parametrize(("form", "value"), EVERYDAY)
def test_the_whole_value_is_masked_and_nothing_else(form, value):
    assert masked(filled(form, value)) == filled(form, "[masked]")


@pytest.mark.parametrize("form", [*PASSWORD_FORMS[:12], *PASSWORD_FORMS[26:31], *TOKEN_FORMS[:12]])
def test_a_secret_inside_a_json_string(form):
    def wrapped(value):
        return json.dumps({"body": f"first line\n{filled(form, value)}\nlast line"})

    assert masked(wrapped(RANDOM)) == wrapped("[masked]")


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
def test_json_can_be_parsed_after_a_number_is_masked(separators):
    def records(value):
        record = {"password": value, "id": 7}
        return [record, json.dumps(record, separators=separators)]

    text = json.dumps(records(12345678), separators=separators)
    assert json.loads(masked(text)) == records("[masked]")


@pytest.mark.parametrize(("form", "value"), EVERYDAY[::3])
def test_json_can_be_parsed_whatever_its_strings_hold(form, value):
    texts = [filled(form, value + end) for end in ("", '"', "\\", "é", "\t")]
    assert len(json.loads(masked(json.dumps(texts)))) == len(texts)


@pytest.mark.parametrize("text", NO_SECRETS)
def test_code_paths_and_placeholders_stay(text):
    assert masked(text) == text


@pytest.mark.parametrize(
    ("form", "value"),
    [
        *(("postgres://app:@\0db:5432/main", each) for each in ("Zk3/vK7pQ2x", "/Zk3+vK7/pQ2x=")),
        *(("[('x-api-key', '@')]", each) for each in (RANDOM, HEX, "k3y-19fjw0x2")),
        ("[(b'accept', b'*/*'), (b'x-api-key', b'@')]", RANDOM),
        ('  ~ password = "@" -> "@"', WEAK),
        ('  ~ api_token = "" -> "@" # forces replacement', RANDOM),
        ("COPY public.users (id, password, name) FROM stdin;\n1\t@\tAl\n2\t\\N\tB\n\\.\n", WEAK),
        ("INSERT INTO users (name, password) VALUES ('O''Neil, Al', '@'), ('B', NULL);", WEAK),
        (
            "insert into `t` (`at`, `password`, `n`)\nvalues\n(now(), '@', 1),\n(0, '@', 2);",
            SYMBOLS,
        ),
        ('INSERT INTO "keys" ("id","api_key") VALUES(1,\'@\');', RANDOM),
    ],
)
def test_secrets_in_urls_pairs_plans_and_dumps(form, value):
    assert masked(filled(form, value)) == filled(form, "[masked]")


@pytest.mark.parametrize(
    "text",
    [
        "https://registry.test:8443/pkg/\0types/node\0latest http://host:port/users/al\0b.test",
        "INSERT INTO users (name, password) VALUES (?, ?), ('a', %s), ('b', '${PASSWORD}');",
        "password = HTTPPasswordMgr()\narn:aws:secretsmanager:eu-west-1:1:secret:db-Ab3xK9",
        "password: 8char minimum is required",
        "fields = ('password', 'password2'); ('x-api-key', 'authorization')",
        '  ~ password = (sensitive value)\n  ~ name = "web-4821-a" -> "web-4821-b"',
    ],
)
def test_what_only_resembles_those_stays(text):
    assert masked(filled(text, "")) == filled(text, "")


def test_the_tail_of_a_private_key():
    tail = f"{HEX}\n{'-' * 400}\n{RANDOM}{RANDOM[:24]}\n{RANDOM[::-1]}{BASE64}\nZq3x==\n-----END "
    assert "Zq3x" not in masked(tail + "OPENSSH PRIVATE KEY-----")
    assert masked(tail + "PRIVATE KEY-----").startswith(HEX)
    assert masked(tail + "CERTIFICATE-----") == tail + "CERTIFICATE-----"


@pytest.mark.parametrize(
    ("heading", "row"),
    [
        ("id,password,note\n", "7,@,{}\n"),
        ("COPY users (id, password, note) FROM stdin;\n", "7\t@\t{}\n"),
        ("INSERT INTO users (id, password, note) VALUES\n", "(7, '@', '{}'),\n"),
    ],
)
def test_a_column_is_masked_through_a_table_of_megabytes(heading, row):
    table = heading + row.format("x" * 1000) * 3500
    assert as_name(filled(table, RANDOM)) == filled(table, "[masked]")
