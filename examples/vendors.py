"""Names the maker of a network device. One server answers, and never learns the address.

usage: python examples/vendors.py [MAC]...

The IEEE's list comes from Debian's package ieee-data.
"""

import re
import sys

from octopir_client import Client

from local import packed, served

LIST = "/usr/share/ieee-data/oui.csv"

with (
    packed(LIST, "--key", "Assignment", "--key-type", "hex") as database,
    served(database, "--scheme", "inspire") as url,
    Client(url) as client,
):
    for address in sys.argv[1:] or ["b8:27:eb:12:34:56", "02:00:00:00:00:01"]:
        prefix = re.sub(r"[:.-]", "", address)[:6]  # the first three bytes are the maker's
        rows = client.get_rows(prefix) or []
        print(address, "; ".join(row["Organization Name"] for row in rows) or "(not assigned)")
