"""Which values and files count as credentials. Every value here is invented."""

import base64
import random
import re
import string
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifly_ls.privacy.credentials import HIDDEN, REACH, hide, hide_rows
from ifly_ls.privacy.files import is_credential_file

RANDOM = "q7Zr2LmX9vKp4TnB8wYc3HdF6sJg1AeU5oRi"
PEM = f"-----BEGIN RSA PRIVATE KEY-----\n{RANDOM * 2}\n-----END RSA PRIVATE KEY-----\n"


def paths(text):
    return text.split()


# «» marks what is hidden.
HIDDEN_VALUES = [
    ("settings.py", 'DATABASE_PASSWORD = "«marmalade»"'),
    ("settings.py", "SECRET_KEY = 'x' if debug else get()\nSECRET_KEY = '«k(3$v!@z#8&n*2^w=r»'"),
    ("settings.py", f'SECRET_KEY = (\n    "«{RANDOM}»"\n)'),
    ("settings.py", 'DB = {"USER": "ann", "PASSWORD": "«plum-Tree-77»", "PORT": 5432}'),
    ("settings.py", 'os.environ["API_TOKEN"] = "«lantern-harbour»"'),
    ("settings.py", 'password = os.getenv("DB_PASSWORD", "«marmalade»")'),
    ("settings.py", 'password: str = "«correct horse battery staple»"'),
    ("settings.py", 'connect(user="ann", password="«Tr0ub4dor&3»", port=1)'),
    ("settings.py", 'URL = "postgres://ann:«p%40ss-w0rd»@db.internal/shop"'),
    ("settings.py", 'URL = "redis://:«marmalade»@cache:6379/0"'),
    ("settings.py", f'get("https://host/v1?api_key=«{RANDOM}»&page=2")'),
    ("settings.py", f'HEADERS = {{"Authorization": "Bearer «{RANDOM}»"}}'),
    ("settings.py", f"# was «ghp_{RANDOM}»"),
    ("settings.py", f'MAPS_KEY = "«{RANDOM}»"'),
    ("settings.py", f'STRIPE_SECRET_LIVE = "«{RANDOM}»"'),
    ("settings.py", '密码 = "«marmalade7»"'),
    ("app.js", "const password = process.env.DB_PASSWORD || '«marmalade»';"),
    ("app.js", "app.use(connect({ password: '«quince lantern»' }))"),
    ("app.ts", f"export const apiKey: string = `«{RANDOM}»`"),
    ("app.ts", f"init('«sk-proj-{RANDOM}»', '«AKIA{RANDOM[:16].upper()}»')"),
    ("main.go", 'dsn := "ann:«marmalade»@tcp(db:3306)/shop"'),
    ("main.go", f'var jwtKey = []byte("«{RANDOM}»")'),
    ("main.rs", 'const DB_PASSWORD: &str = "«marmalade»";'),
    ("main.c", '#define WIFI_PASS "«marmalade»"\nchar password[] = "«quince»";'),
    ("Db.java", 'source.setPassword("«marmalade»");'),
    ("Db.cs", 'var c = "Server=db;User Id=sa;Password=«marmalade»;Pooling=true";'),
    ("db.php", "define('DB_PASSWORD', '«marmalade»');\n$c = ['password' => '«quince»'];"),
    ("compose.yaml", "  POSTGRES_PASSWORD: «marmalade» # local\n  - MYSQL_PWD=«quince»"),
    ("deploy.yaml", '- name: DB_PASSWORD\n  value: "«marmalade»"\n- name: PASS\n  value: «quince»'),
    ("deploy.yaml", f"token: |\n  «{RANDOM}»"),
    ("values.yaml", "password:\n  value: «zq9Below7x»\ndb_password:\n  default: '«quince»'"),
    ("main.tf", 'variable "db_password" {\n  default = "«marmalade»"\n}'),
    ("app.properties", "spring.datasource.password=«marmalade»"),
    ("app.ini", f"aws_secret_access_key = «{RANDOM}/+x»"),
    (".yarnrc.yml", f"//host/:_authToken=«{RANDOM}»"),
    ("settings.xml", "<server><password>«marmalade»</password></server>"),
    ("Web.config", '<add key="ClearTextPassword" value="«marmalade»" />'),
    ("Dockerfile", "ENV DB_PASSWORD «marmalade»"),
    ("run.sh", "PGPASSWORD=«marmalade» psql shop\nmysql --password=«quince-7» shop"),
    ("run.sh", "curl -s -u ann:«marmalade» https://host"),
    (
        "users.sql",
        "CREATE USER ann PASSWORD '«marmalade»'; CREATE USER b IDENTIFIED BY '«quince»';",
    ),
    ("README.md", "The staging password: «Plum-Tree-77»"),
]
ORDINARY = [
    ("views.py", 'password = form["password"]\ntoken = request.headers.get("X-Api-Token", "")'),
    ("views.py", 'SESSION_KEY = "_auth_user_id"\nHASH_SESSION_KEY = "_auth_user_hash"'),
    ("views.py", 'fields = ("password", "password2")\nlogin(user, password=password1)'),
    ("views.py", 'PASSWORD_FIELD = "pwd_input"\nKEY_FILE = "server.pem"\ntoken = "identifier"'),
    ("views.py", 'messages = {"bad_password": "That password is wrong."}'),
    ("views.py", 'url = f"postgres://{user}:{password}@{host}/db"\nimport secrets'),
    ("views.py", 'password = os.environ["DB_PASSWORD"]\nAPI_KEY = "your-api-key-here"'),
    ("views.py", 'if token.type == "NUMBER" or key == "ArrowLeft": pass'),
    (
        "form.tsx",
        '<input type={shown ? "text" : "password"} className="sk-fading-circle-wrapper-x" />',
    ),
    ("actions.ts", 'export const RESET_PASSWORD = "auth/resetPassword"'),
    ("compose.yaml", "PASSWORD: ${DB_PASSWORD}\ntoken: ${{ secrets.GITHUB_TOKEN }}\nkey: cache-v1"),
    ("deploy.yaml", "secretName: web-tls\npassword_file: /run/secrets/db\nid-token: write"),
    ("run.sh", 'curl -H "Authorization: Bearer $TOKEN" https://user:$PASSWORD@host:8080/@me'),
    ("locales/de.json", '{"password": "Passwort"}'),
    ("README.md", "password: string\nSet API_KEY=<your key>, or use http://user:pass@host."),
]


@pytest.mark.parametrize(("path", "marked"), HIDDEN_VALUES)
def test_a_literal_credential_is_hidden(path, marked):
    text = marked.replace("«", "").replace("»", "")
    parts = marked.replace("»", "«").split("«")
    assert hide(text, path) == HIDDEN.join(parts[::2])


@pytest.mark.parametrize(("path", "text"), ORDINARY)
def test_code_that_only_handles_credentials_stays_whole(path, text):
    assert hide(text, path) == text


LETTERS = string.ascii_letters + string.digits
WORDS = ["Lantern", "Quince", "Thistle", "Otter", "Pebble", "Gazebo"]
MAKERS = {
    "§letters": lambda rng: "".join(rng.choices(LETTERS, k=14)),
    "§symbols": lambda rng: "".join(rng.choices(LETTERS + "!@#$%^&*", k=16)),
    "§hex": lambda rng: rng.randbytes(16).hex(),
    "§base64": lambda rng: base64.b64encode(rng.randbytes(30)).decode(),
    "§django": lambda rng: "".join(rng.choices(LETTERS[:26] + "0123456789!@#$%^&*(-_=+)", k=50)),
    "§chosen": lambda rng: rng.choice(
        [f"{rng.choice(WORDS)}{rng.randrange(10, 2030)}!", "".join(rng.sample(WORDS, 2)).lower()]
    ),
}
# Each is a path and a text. `§kind` stands for a credential; a text without one is harmless.
CASES = dict(
    case.split("\n", 1)
    for case in re.split("(?m)^== ", Path(__file__).with_name("cases.txt").read_text("utf-8"))[1:]
)


@pytest.mark.parametrize("path", CASES)
def test_only_the_credential_is_hidden_whatever_its_value(path):
    text, rng = CASES[path], random.Random(path)
    kind = next((kind for kind in MAKERS if kind in text), None)
    for _ in range(200 if kind == "§django" else 8 if kind else 1):
        written = text.replace(kind, MAKERS[kind](rng)) if kind else text
        expected = text.replace(kind, HIDDEN).replace("django-insecure-", "") if kind else text
        assert not is_credential_file(path, written)
        assert hide(written, path) == expected


@pytest.mark.parametrize("path", ["tests/test_keys.py", "docs/keys.md"])
def test_a_key_inside_a_file_hides_itself(path):
    text = f'KEY = """\n{PEM}"""\nassert load(KEY)\n'
    assert not is_credential_file(path, text)
    assert hide(text, path) == text.replace(RANDOM * 2, HIDDEN)


def test_a_secret_inside_a_document_hides_its_values_alone():
    text = f"# Deploy\n```yaml\ndata:\n  db: {RANDOM}\nkind: Secret\n```\nApply it.\n"
    assert hide(text, "deploy.md") == text.replace(RANDOM, HIDDEN)


def test_a_few_rows_are_hidden_as_in_the_whole_text():
    rows = ["name,password", *(f"ann,Quince{row}!" for row in range(3 * REACH))]
    assert hide_rows(rows, 2 * REACH, 2 * REACH + 2, "users.csv") == [f"ann,{HIDDEN}"] * 2


@given(st.lists(st.sampled_from([t for _, t in HIDDEN_VALUES + ORDINARY] + ["\n", '"', "é\f"])))
def test_hiding_keeps_the_rows_and_is_done_after_once(pieces):
    text = "\n".join(pieces).replace("«", "").replace("»", "")
    for path in ("a.py", "a.yaml", "a.md"):
        hidden = hide(text, path)
        assert hidden.count("\n") == text.count("\n") and hide(hidden, path) == hidden


@pytest.mark.parametrize(
    "path",
    paths(
        """
        .env .env~ .env.production.local #.env# prod.env docker.env.bak .npmrc.bak .pypirc _netrc
        kubeconfig.yaml prod.kubeconfig .kube/config terraform.tfvars.json prod.auto.tfvars
        terraform.tfstate.1700000000.backup id_rsa.old server.key.b64 tls.pem.20240101 .aws/config
        """
    ),
)
def test_credential_formats_are_known_by_their_kind_of_name(path):
    assert is_credential_file(path, "a = b\n") and is_credential_file(f"deploy/{path}", "")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("secrets/db_password.txt", "marmalade\n"),
        (".secrets/token", RANDOM),
        ("secrets.prod.yaml", f"stripe: {RANDOM}\nregion: eu\n"),
        ("rsyncd.secrets", "mirror:Quince77\n"),
        ("postfix/sasl_passwd", "[smtp.invalid]:587 ann@shop.invalid:pebblelantern\n"),
        (".env", "URL=${BASE}/v1\nMAPS=marmalade\n"),
        (".npmrc", "//host/:_authToken=abc\n"),
    ],
)
def test_a_telling_name_and_a_telling_text_make_a_credential_file(path, text):
    assert is_credential_file(path, text)


@pytest.mark.parametrize(
    "path",
    paths(
        """
        secrets.py secrets/__init__.py secrets/manager.go credentials.ts env.d.ts password.vue
        docs/secrets.md docs/secrets/intro.rst id_rsa.pub tokenizer.json keys.json main.tf
        appsettings.json environment.yml kubeconfig.go rotate-secrets.sh .env.example
        secrets/README.md secrets/package.json secrets-manager/client.json secrets.yaml
        """
    ),
)
def test_a_word_in_the_path_is_never_enough(path):
    assert not is_credential_file(path, "name: shop\nretries: 3\n")


@pytest.mark.parametrize(
    "text",
    [
        PEM,
        *(f"data: {base64.b64encode((lead + PEM).encode()).decode()}" for lead in ("", " ", "  ")),
        base64.encodebytes(PEM.encode()).decode(),
        "apiVersion: v1\nkind: Config\ncurrent-context: prod\nusers:\n- name: admin\n",
        '{"version": 4, "terraform_version": "1.7.0", "lineage": "a"}',
        '{"auths": {"host": {"auth": "YW5uOm1hcm1hbGFkZQ=="}}}',
    ],
)
def test_credential_files_are_known_by_their_text_under_any_name(text):
    assert is_credential_file("deploy/thing.txt", text)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("secrets/kustomization.yaml", "namespace: pebblequince\nkind: Kustomization\n"),
        ("secrets/requirements.txt", "boto3\npycryptodome\n"),
    ],
)
def test_rare_names_in_a_folder_of_secrets_are_no_secrets(path, text):
    assert not is_credential_file(path, text)


def test_code_that_reads_keys_is_no_key():
    text = 'HEADER = "-----BEGIN PRIVATE KEY-----"\nSomeVeryLongFunctionName(HEADER)\n'
    assert not is_credential_file("keys.py", text) and hide(text, "keys.py") == text


@pytest.mark.parametrize(
    "text",
    [
        "pass " + "(" * 1900,
        "password: " + "parse" * 12 + "1A",
        "a,password\n,a" + " " * 200_000 + "x",
        "kind: Secret\ndata:\n  a: b" + " " * 200_000 + "x",
        "insert into u (password) values (1)\n" * 5000,
    ],
    ids=["brackets", "words", "cell", "entry", "inserts"],
)
def test_repetitive_text_neither_raises_nor_hangs(text):
    assert hide(text, "notes.txt").count("\n") == text.count("\n")


@pytest.mark.parametrize("path", ["ppp/chap-secrets", "pgbouncer/userlist.txt"])
def test_a_list_of_logins_is_withheld_whichever_field_is_the_password(path):
    assert is_credential_file(path, "bob l2tpd pebblelantern *\n")
    assert not is_credential_file(path, "# client server secret address\n")
