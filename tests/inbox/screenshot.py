"""Makes docs/images/inbox.png, from a real datafix case: python -m tests.inbox.screenshot"""

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from firmloop import Runtime
from firmloop.domains.datafix import datafix
from tests.inbox.browsing import Site, chromium
from tests.support.refunds import ANN

SQL = "UPDATE customer SET country = 'United States' WHERE country IN ('USA', 'U.S.', 'us')"
SHOP = """
CREATE TABLE customer (id INTEGER PRIMARY KEY, name TEXT, city TEXT, country TEXT);
CREATE TABLE missing_tax_region (customer_id INTEGER PRIMARY KEY, country TEXT);
CREATE TRIGGER mended AFTER UPDATE OF country ON customer
    BEGIN DELETE FROM missing_tax_region WHERE customer_id = new.id; END;
INSERT INTO customer VALUES
    (12, 'Harbor Books', 'Seattle', 'USA'), (15, 'Café Andino', 'Santiago', 'Chile'),
    (31, 'Juniper Cycles', 'Boulder', 'U.S.'), (47, 'Delta Print', 'Memphis', 'USA'),
    (58, 'Lakeside Tools', 'Duluth', 'us');
INSERT INTO missing_tax_region VALUES (31, 'U.S.'), (58, 'us');
"""


def make_shop(folder):
    with closing(sqlite3.connect(folder / "shop.db")) as shop:
        shop.executescript(SHOP)
    return str(folder / "shop.db")


def main():
    with tempfile.TemporaryDirectory("", "shop-") as folder, chromium() as browser, Site(browser) as site:
        os.environ["FIRMLOOP_DATAFIX_DB"] = make_shop(Path(folder))
        with site.serve(Runtime(datafix, store=f"sqlite:///{folder}/firmloop.db")) as runtime:
            case = runtime.start({"sql": SQL}, by=ANN, case_id="fix-countries")
            screen = {"viewport": {"width": 1200, "height": 796}, "device_scale_factor": 1.25}
            page = site.open(ANN, "/request", screen, id=case.pending.id)
            page.screenshot(path=Path(__file__).parents[2] / "docs/images/inbox.png")


if __name__ == "__main__":
    main()
