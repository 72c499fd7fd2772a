"""Files that exist to hold credentials. A name raises the question, and the text settles it."""

import re

from ifly_ls.privacy.blocks import KEY_SIGN, is_credential
from ifly_ls.privacy.credentials import HIDDEN, hide
from ifly_ls.privacy.labels import Claim, claim_of, is_about_something_else
from ifly_ls.privacy.paths import is_prose, is_source, is_translation, original_name
from ifly_ls.privacy.values import Look, look_of

REASON = "secret: it may hold credentials"

_VARIANT = r"([._ -].*)?"  # as in `secrets.prod.yaml` and `.npmrc-work`
# Each is matched against a whole name, in lower case and without a backup's ending.
_DOT_FORMATS = re.compile(
    rf"""(\.env(rc)? | \.flaskenv | \.dev\.vars | [._]netrc | \.vault[._-](token|pass(word)?)
    | \.(npmrc|pypirc|pgpass|my\.cnf|git-credentials|htpasswd|dockercfg|s3cfg|boto)
    | \.(terraformrc|authinfo|sentryclirc)){_VARIANT}""",
    re.VERBOSE | re.DOTALL,
)
_FORMATS = re.compile(
    rf"""(.*\.env|env\.(local|dev|prod|stag)\w*){_VARIANT}(?<!\.json) | htpasswd | pgpass\.conf
    | id_(rsa|dsa|ecdsa|ed25519){_VARIANT}(?<!\.pub)
    | .*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|ovpn)(\.(b64|base64|txt|enc))?
    | (.*[._-])?kube[._-]?config(\.\w+)* | rclone\.conf | .*\.(tfvars|tfstate){_VARIANT}""",
    re.VERBOSE | re.DOTALL,
)
_LOGIN_FOLDER = re.compile(r"(^|/)(\.(ssh|aws|azure|gnupg|kube)|\.config/(gcloud|gh))/")
_PUBLIC = re.compile(
    r"(.*[._-])?(example|sample|template|te?mpl|tpl|dist|j2|pub)(\.\w+)?|known_hosts|requirements.txt"
)
_DATA = r"\.(json|ya?ml|toml|ini|properties|txt|csv|cfg|conf|enc|b64|base64)"
_SECRETS = r"(secrets?|credentials?|creds|passwords?|passwd|tokens?|(api|access)[._-]?keys?)"
_HOLDS_SECRETS = re.compile(rf"(^|/)[._]?{_SECRETS}([._-]\w+)?/|{_SECRETS}((\.\w+)*{_DATA})?$")
_LOGIN_LIST = re.compile(r"(auth|logins?|user-?list)\.txt|.*\.cookie")
_MOST_FIELDS = 4  # of a login in a row; a sentence has more
_DEPLOYED_SETTINGS = re.compile(r"(local\.settings|appsettings\.(prod|stag|local)\w*)\.json")
_MENTIONS_SECRETS = re.compile(
    r"(?i)pass|pw|secret|token|key|cred|settings|auth|login|user-?list|cookie"
)

_REFERENCE = re.compile(r"\$[{(A-Za-z_]|\{\{|\bop://|\b(vault|ref\+\w+|arn|ssm):|^(use|layout) ")
_AFTER_NAME = re.compile(r"\s*=\s*|:\s+|\s+")
_LONGEST_KEY = 20_000
_KEY_SIGN = re.compile(KEY_SIGN)
# Logins that tools write under any name. A file is of a kind if it has all of its marks.
_DATA_KINDS = [
    [re.compile(mark, re.MULTILINE) for mark in marks]
    for marks in (
        (r"""current-context["']?:""", r"""kind["']?: *["']?Config\b""", r"""\busers["']?:"""),
        (r'"terraform_version":', r'"(lineage|serial|values)":'),
        (r'"auths": *\{', r'"(auth|identitytoken)": *"\w'),
        (r'"kty": *"', r'"[dk]": *"[\w-]{20}'),
        (r'"service_account"', r"PRIVATE KEY-----"),
    )
]


def is_credential_file(path: str, text: str) -> bool:
    """`path` has `/` between its parts."""
    name = original_name(path)
    if _is_of_credential_format(path):
        return not _holds_only_references(path, text)
    if is_source(path) or is_prose(path) or _PUBLIC.fullmatch(name):
        return False
    if _is_mostly_a_key(text) or any(all(m.search(text) for m in kind) for kind in _DATA_KINDS):
        return True
    return is_suspect(path) and _holds_a_secret(path.lower(), text)


def is_suspect(path: str) -> bool:
    """Whether the path alone is a reason to look at the text before anything else is done."""
    is_data = not (is_source(path) or is_prose(path) or is_translation(path))
    return _is_of_credential_format(path) or (is_data and bool(_MENTIONS_SECRETS.search(path)))


def _is_of_credential_format(path: str) -> bool:
    name = original_name(path)
    if _PUBLIC.fullmatch(name):
        return False
    if _DOT_FORMATS.fullmatch(name) or _LOGIN_FOLDER.search(path.lower()):
        return True
    is_text = is_source(path) or is_prose(path) or name.endswith((".sh", ".sql"))
    return not is_text and bool(_FORMATS.fullmatch(name))


def _holds_only_references(path: str, text: str) -> bool:
    if original_name(path).endswith((".pem", ".key")):
        return "-----BEGIN " in text and "PRIVATE KEY" not in text
    settings = [] if "\0" in text else _settings(text)
    literal = [setting for setting in settings if not _REFERENCE.search(" ".join(setting))]
    if len(literal) == len(settings) and not path.endswith(".npmrc"):  # it mostly has no login
        return False
    return hide(text) == text and not any(
        look_of(value) or (value and claim_of(key) > Claim.HINT) for key, value in literal
    )


def _is_mostly_a_key(text: str) -> bool:
    is_key = len(text) < _LONGEST_KEY and _KEY_SIGN.search(text)
    return bool(is_key) and len(hide(text).replace(HIDDEN, "")) < 0.6 * len(text)


def _holds_a_secret(path: str, text: str) -> bool:
    """In a file that is named after secrets, a value needs no name of its own."""
    name, parts = original_name(path), text.split(maxsplit=1)
    is_named = bool(_HOLDS_SECRETS.search(f"{path.rpartition('/')[0]}/{name}"))
    is_named = is_named or bool(_LOGIN_LIST.fullmatch(name))
    if len(parts) == 1:
        claim = Claim.PASSWORD if is_named else claim_of(name.rpartition(".")[0] or name)
        return is_credential(look_of(parts[0].rpartition(":")[2]), claim)
    if not (is_named or _DEPLOYED_SETTINGS.fullmatch(name)):
        return False
    shown = hide(text, path)
    fields = (value.split() for key, value in _settings(shown) if not is_about_something_else(key))
    values = (value for row in fields if len(row) < _MOST_FIELDS for value in row)
    is_left = any(look_of(value.rpartition(":")[2]) >= Look.LIKELY for value in values)
    return is_left or (is_named and shown != text)


def _settings(text: str) -> list[tuple[str, str]]:
    """Each row's name and value. A row of one word is a value."""
    rows = (row.strip().removeprefix("export ").removeprefix("- ") for row in text.split("\n"))
    pairs = (_AFTER_NAME.split(row, maxsplit=1) for row in rows if row[:1] not in "#;")
    return [("".join(pair[:-1]).strip("\"'"), pair[-1].strip("\"',")) for pair in pairs]
