"""Checks a whole vault against leaked passwords. The servers learn no password, nor part of a hash.

usage: python examples/passwords.py [LEAKED]

LEAKED has a password on each line. By default, a dictionary stands in for a leak.
"""

import hashlib
import sys
from collections import Counter
from pathlib import Path

from octopir_client import Client

from local import packed, served

VAULT = {"bank": "tq8-Vw2_kzr4!hM", "forum": "sunshine", "mail": "9 gulls & a kiln", "tv": "dragon"}


def sha1(password: bytes) -> str:
    return hashlib.sha1(password).hexdigest()


# The publisher: lines of HASH:COUNT, which is how such lists are passed around.
leaked = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/dict/words")
counts = Counter(map(sha1, leaked.read_bytes().splitlines()))
table = "".join(f"{digest}:{count}\n" for digest, count in counts.items()).encode()
flags = "--format", "lines", "--separator", ":", "--key", "1", "--key-type", "hex"

with (
    packed(table, *flags) as database,
    served(database, "--scheme", "dpf") as first,
    served(database, "--scheme", "dpf") as second,
    # The application: the vault travels as one batch, which is padded to hide its size.
    Client([first, second]) as client,
):
    records = client.get_many(sha1(password.encode()) for password in VAULT.values())

for site, record in zip(VAULT, records, strict=True):
    print(f"{site}: {'not in the leak' if record is None else 'LEAKED, change it'}")
