import pytest

from firmloop import Conflict, NotAuthorized
from tests.middleware.shop import BO, OPS, approving, asked, refunding
from tests.operations.stores import everything

SECRET = "Zuzanna Quill"


def test_erasing_a_thread_leaves_its_arguments_in_no_case(each_shop):
    shop = each_shop.open(refunding(order="kept"), refunding(1, SECRET), refunding(2, SECRET))
    other = shop.request(config={"configurable": {"thread_id": "other"}})
    (second,) = asked(shop.resume(approving(shop.request())))
    with pytest.raises(Conflict):
        shop.gate.erase("t", by=OPS)
    shop.resume(approving(second, "reject"))
    with pytest.raises(NotAuthorized):
        shop.gate.erase("t", by=BO)
    assert SECRET.encode() in everything(shop.gate.runtime)

    assert shop.gate.erase("t", by=OPS) == 4
    assert SECRET.encode() not in everything(shop.gate.runtime)
    assert shop.gate.runtime.get(other["case_id"]).pending.arguments["order"] == "kept"
    assert shop.gate.runtime.verify().ok
