"""How surely a name says that its value is a credential."""

import re
from enum import IntEnum
from functools import lru_cache

from ifly_ls.privacy.spelling import words


class Claim(IntEnum):
    NONE = 0
    HINT = 1  # something nearby is about logging in, or the name is a dictionary's `key`
    NAMED = 2  # a secret's name, a column, a sentence, a login's place in a command
    PASSWORD = 3  # a password's name; people choose these, so plain words count


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These four are valid for both `re` and RE2, in lower case.
PASSWORD_ABROAD = (
    "passwort|kennwort|wachtwoord|passe\\b|contraseña|contrasena|senha|parola|hasło|heslo|salasana"
    "|lösenord|adgangskode|passord|jelszó|şifre|khẩu|пароль|密码|密碼|口令|パスワード|비밀번호"
)
SECRET_ABROAD = "密钥|秘钥|密鑰|令牌|凭证|授权码|トークン|シークレット|キー|토큰|ключ|токен"
PASSWORD = rf"p?assword|pass(?:wd|phrase|code)|pwd|{PASSWORD_ABROAD}"  # `expect "assword:"`
LOGIN = r"log.?[io]n|sign.?in|auth|connect|bind|cred|wi.?fi|pdo|mysqli|sequelize|ftp|pass|pw"

PASSWORD_TYPE = r""""\.toCharArray\("""  # the JVM takes passwords as arrays

PASSWORD_WORD = re.compile(rf"(?i){PASSWORD}|secret|token")
_PASSWORD = re.compile(rf"(({PASSWORD})s?|^psk)$|({PASSWORD_ABROAD})[^ -~]{{0,3}}$")
_SHORT_PASSWORD = re.compile(  # a compiler or a renderer has passes too
    r"(admin|auth|become|bind|db|ftp|http|key|ldap|mail|master|proxy|redis|require|root|secret|smtp"
    r"|sql|ssh|store|user|wifi|^)(pass|pw)$"
)
_SECRET = re.compile(  # クッキー is a cookie, not a key
    rf"""(secrets?|credentials?|creds|bearer|authorization|token)$ | (?<!クッ)({SECRET_ABROAD}).?$
    | (api|secret|access|private|signing|encryption|master|licen[cs]e|auth|account|app|client
       |subscription|hmac|jwt|shared|aes)keys?$""",
    re.VERBOSE,
)
_HINTS = _set("login pepper salt sessionid sk")
_GROUP = re.compile(r"(secrets|credentials|passwords|tokens|keys)$")
# Words that may follow a credential's name and leave it one, as in `PASSWORD_PROD`.
_QUALIFIERS = _set(
    """
    admin again base b bytes confirm confirmation data default dev development hash hex live local
    plain prod production raw root stage staging str string test val value
    """
)
# A name that ends so stands for something about a credential, or for what is public.
_ABOUT = _set(
    """
    alg algorithm alphabet arn build characters chars checksum class commit digest env error etag
    field file fingerprint format hash hasher header hint id ids integrity iv kid label length md
    message msg name namespace nonce param path pattern placeholder prefix prompt re ref regex rev
    revision serial sha signature suffix text thumbprint title type uri url user username uuid
    version
    """
)
_FILE_NAME = re.compile(r"\.(css|go|html|java|jsx?|md|php|png|py|rb|svg|tsx?)$")
_PUBLIC = _set(
    """
    cache continuation gpg idempotency object pagination partition pgp pub public publishable site
    sitekey websocket
    """
)
_POINTERS = ("nextpage", "fromsecret", "existingsecret")
_NEVER_PUBLIC = re.compile(rf"(?i){PASSWORD}|pass$|secret|private")  # as in `GPG_PASSPHRASE`
# `WRONG_PASSWORD` is an event, and `showPassword` a button.
_EVENTS = _set("bad change err error forgot has hide invalid is max min missing reset show wrong")
# Words of a call or a command that takes a credential.
_TAKES_CREDENTIAL = re.compile(
    rf"""\b(pass|pw|psk|key|o?auth|omni.auth|authenticate|log.?[io]n|sign|signer|connect(ion)?|bind
    |hmac|jwt|(en|de)crypt|cipher\w*|fernet|wi.?fi|pdo|s?ftp|client|user|admin|root|bearer|secure
    |(r[ow])?community|cookie|mysqli?|sequelize|mongo\w*|redis|certificate)\b
    | login | 账号 | 用户名 | secret | cred(s|ential) | {PASSWORD} | {SECRET_ABROAD}""",
    re.VERBOSE,
)


@lru_cache(maxsize=4096)
def claim_of(name: str) -> Claim:
    parts = words(name) if name.isascii() else [name.lower().strip()]
    while len(parts) > 1 and (parts[-1] in _QUALIFIERS or parts[-1].isdigit()):
        parts.pop()
    if not parts or _is_harmless(name, parts):
        return Claim.NONE
    last, most = parts[-1], Claim.HINT if _EVENTS.intersection(parts) else Claim.PASSWORD
    is_short = last in ("pass", "pw")
    if _PASSWORD.search(last) or _SHORT_PASSWORD.search("".join(parts)):
        return most
    if is_short and name.isupper():
        return most
    if _SECRET.search("".join(parts[-2:])):
        return min(most, Claim.NAMED)
    is_hint = is_short or last in _HINTS or last.endswith(("key", "auth"))
    return Claim.HINT if is_hint or "key" in parts or PASSWORD_WORD.search(name) else Claim.NONE


def is_about_something_else(name: str) -> bool:
    """Whether the name says that its value is an id, a digest, a user or a public key."""
    parts = [part for part in words(name) if not part.isdigit()]
    return bool(parts) and _is_harmless(name, parts)


def _is_harmless(name: str, parts: list[str]) -> bool:
    if parts[-1] in _ABOUT or _FILE_NAME.search(name) or "".join(parts).startswith(_POINTERS):
        return True
    return bool(_PUBLIC.intersection(parts)) and not _NEVER_PUBLIC.search(name)


def names_a_group(name: str) -> bool:
    """As `api_keys` does, whose entries are named after what they open."""
    return bool(_GROUP.search(name.lower())) and not is_about_something_else(name)


def takes_credential(text: str) -> bool:
    return bool(_TAKES_CREDENTIAL.search(" ".join(words(text))))
